import type { IncomingMessage } from 'node:http';
import { nodeHTTPRequestHandler } from '@trpc/server/adapters/node-http';
import { formatBytes, LIMITS } from '@/server/protocol/limits';
import { Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import type { Throttles } from '@/server/teams/throttle';
import { crossSiteRefusal } from '../auth/origin';
import type { Handler } from '../respond';
import { createContext } from './context';
import { appRouter } from './root';
import { toTrpcError } from './trpc';

export const TRPC_PATH = '/api/trpc/';

export function createTrpcHandler(services: Services, throttles: Throttles): Handler {
  return (req, res, url) => {
    res.setHeader('cache-control', 'no-store');
    return nodeHTTPRequestHandler({
      router: appRouter,
      req,
      res,
      path: url.pathname.slice(TRPC_PATH.length),
      maxBodySize: LIMITS.requestBodyBytes,
      // Queries may be posted, since their input can be too long or too secret for an address.
      allowMethodOverride: true,
      createContext() {
        const refusal = crossSiteRefusal(services, req) ?? sizeRefusal(req);
        if (refusal) throw toTrpcError(refusal);
        return createContext(services, throttles, req);
      },
    });
  };
}

function sizeRefusal({ headers }: IncomingMessage): Refusal | undefined {
  const limit = LIMITS.requestBodyBytes;
  return Number(headers['content-length']) > limit
    ? new Refusal('too_large', `The request exceeds the limit of ${formatBytes(limit)}.`)
    : undefined;
}
