import { initTRPC, type TRPC_ERROR_CODE_KEY, TRPCError } from '@trpc/server';
import { ZodError, z } from 'zod';
import { tokenSchema } from '@/server/protocol/accounts';
import { formatBytes, LIMITS } from '@/server/protocol/limits';
import type { Permission } from '@/server/protocol/permissions';
import { FAULT_MESSAGE, Refusal, type RefusalCode } from '@/server/protocol/refusal';
import { requirePermission } from '@/server/teams/access';
import { openShareLink } from '@/server/teams/share-links';
import { requirePerson } from '@/server/teams/sign-ins';

import type { Context } from './context';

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

export function toTrpcError({ code, message }: Refusal): TRPCError {
  return new TRPCError({ code: CODES[code], message });
}

export function bodyTooLarge(): TRPCError {
  const message = `The request exceeds the limit of ${formatBytes(LIMITS.requestBodyBytes)}.`;
  return new TRPCError({ code: 'PAYLOAD_TOO_LARGE', message });
}

const t = initTRPC.context<Context>().meta<Meta>().create({ isDev: false });

export const { router, createCallerFactory } = t;

const baseProcedure = t.procedure.use(async ({ ctx, path, next }) => {
  const result = await next();
  if (result.ok) return result;
  const { cause, code } = result.error;
  if (cause instanceof Refusal) throw toTrpcError(cause);
  if (cause instanceof ZodError)
    throw new TRPCError({ code: 'BAD_REQUEST', message: z.prettifyError(cause) });
  if (code === 'PAYLOAD_TOO_LARGE') throw bodyTooLarge();
  if (code !== 'INTERNAL_SERVER_ERROR') return result;
  ctx.services.logger.error({ err: cause, path }, 'A tRPC call failed');
  throw new TRPCError({ code, message: FAULT_MESSAGE });
});

/** For a member of the team whose role has the permission. `ctx.access` is bound to that team. */
export function teamProcedure(permission: Permission) {
  return baseProcedure.meta({ needs: permission }).use(async ({ ctx, next }) => {
    const access = await ctx.access();
    requirePermission(access, permission);
    return next({ ctx: { access } });
  });
}

/** For anyone at all. */
export const publicProcedure = baseProcedure.meta({ needs: 'nothing' });

/** For a signed-in person, whatever their teams. */
export const personProcedure = baseProcedure
  .meta({ needs: 'sign_in' })
  .use(async ({ ctx, next }) => next({ ctx: { person: requirePerson(await ctx.person()) } }));

/** For whoever holds a live shared link. `ctx.link` names the one session that they may read. */
export const linkProcedure = baseProcedure
  .meta({ needs: 'shared_link' })
  .input(z.object({ token: tokenSchema }))
  .use(async ({ ctx, input, next }) =>
    next({ ctx: { link: await openShareLink(ctx.services, input.token) } }),
  );
