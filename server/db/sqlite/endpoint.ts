import type { Endpoint } from 'comlink';
import nodeEndpoint, { type NodeEndpoint } from 'comlink/dist/umd/node-adapter.js';

export const endpointOf = nodeEndpoint as unknown as (port: Pick<NodeEndpoint, 'on' | 'off'>) => Endpoint;
