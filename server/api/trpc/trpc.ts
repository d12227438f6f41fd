import { initTRPC, type TRPC_ERROR_CODE_KEY, TRPCError } from '@trpc/server';
import { ZodError, z } from 'zod';
import type { Permission } from '@/server/protocol/permissions';
import { Refusal, type RefusalCode } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import { type Access, requirePermission } from '@/server/teams/access';

export interface Context {
  services: Services;
  /** The signed-in person in the team that the request names. Rejects with a `Refusal` for anyone else. */
  access(): Promise<Access>;
}

/** Every procedure says who may call it, and a test holds each to its word. */
export interface Meta {
  needs: Permission | 'nothing' | 'sign_in' | 'shared_link';
}

const CODES: Record<RefusalCode, TRPC_ERROR_CODE_KEY> = {
  invalid: 'BAD_REQUEST',
  unauthenticated: 'UNAUTHORIZED',
  forbidden: 'FORBIDDEN',
  not_found: 'NOT_FOUND',
  conflict: 'CONFLICT',
  too_large: 'PAYLOAD_TOO_LARGE',
  limit: 'TOO_MANY_REQUESTS',
};

const t = initTRPC.context<Context>().meta<Meta>().create({ isDev: false });

export const { router, createCallerFactory } = t;

const baseProcedure = t.procedure.use(async ({ ctx, path, next }) => {
  const result = await next();
  if (result.ok) return result;
  const { cause, code } = result.error;
  if (cause instanceof Refusal) throw new TRPCError({ code: CODES[cause.code], message: cause.message });
  if (cause instanceof ZodError)
    throw new TRPCError({ code: 'BAD_REQUEST', message: z.prettifyError(cause) });
  if (code !== 'INTERNAL_SERVER_ERROR') return result;
  ctx.services.logger.error({ err: cause, path }, 'A tRPC call failed');
  throw new TRPCError({ code, message: "Something went wrong. The server's log has the details." });
});

/** For a member of the team whose role has the permission. `ctx.access` is bound to that team. */
export function teamProcedure(permission: Permission) {
  return baseProcedure.meta({ needs: permission }).use(async ({ ctx, next }) => {
    const access = await ctx.access();
    requirePermission(access, permission);
    return next({ ctx: { access } });
  });
}
