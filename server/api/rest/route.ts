import type { IncomingMessage, ServerResponse } from 'node:http';
import type { ParamKeys } from 'hono/types';
import type { Permission } from '@/server/protocol/permissions';
import type { Services } from '@/server/services';
import type { Access } from '@/server/teams/access';
import type { Dialect } from './dialect';

/** A request whose key has the route's permission. */
export interface RestCall<Param extends string = never> {
  services: Services;
  access: Access;
  dialect: Dialect;
  params: Record<Param, string>;
  query: Record<string, string | string[]>;
  body: unknown;
  request: IncomingMessage;
  response: ServerResponse;
}

export interface Route {
  method: 'GET' | 'POST' | 'DELETE';
  /** Below the prefix, with `:name` for a parameter. */
  path: string;
  allow: Permission | 'operator';
  /** Left out, it is served under both prefixes. */
  dialect?: Dialect;
  /** Left out, 200. */
  status?: number;
  /** Left out, the body of a POST is read as JSON. */
  readBody?(request: IncomingMessage): Promise<unknown>;
  /** Resolves to the JSON to send, or to nothing if it wrote the response itself. */
  handle(call: RestCall<string>): Promise<object | undefined>;
}

export function route<Path extends string>(
  method: Route['method'],
  path: Path,
  allow: Route['allow'],
  handle: (call: RestCall<ParamKeys<Path>>) => Promise<object | undefined>,
): Route {
  return { method, path, allow, handle };
}
