import { nodeHTTPRequestHandler } from '@trpc/server/adapters/node-http';
import { LIMITS } from '@/server/protocol/limits';
import type { Services } from '@/server/services';
import type { Throttles } from '@/server/teams/throttle';
import { crossSiteRefusal } from '../auth/origin';
import type { Handler } from '../respond';
import { createContext } from './context';
import { appRouter } from './root';
import { bodyTooLarge, toTrpcError } from './trpc';

export const TRPC_PATH = '/api/trpc/';
const MAX_BATCH_CALLS = 50;

export function createTrpcHandler(services: Services, throttles: Throttles): Handler {
  return (req, res, url) => {
    res.setHeader('cache-control', 'no-store');
    return nodeHTTPRequestHandler({
      router: appRouter,
      req,
      res,
      path: url.pathname.slice(TRPC_PATH.length),
      maxBodySize: LIMITS.requestBodyBytes,
      maxBatchSize: MAX_BATCH_CALLS,
      // Queries may be posted, since their input can be too long or too secret for an address.
      allowMethodOverride: true,
      createContext() {
        const refusal = crossSiteRefusal(services, req);
        if (refusal) throw toTrpcError(refusal);
        if (Number(req.headers['content-length']) > LIMITS.requestBodyBytes) throw bodyTooLarge();
        return createContext(services, throttles, req);
      },
    });
  };
}
