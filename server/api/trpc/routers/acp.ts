import { z } from 'zod';
import { sandboxProblem } from '@/server/acp/availability';
import {
  listConnections,
  removeConnection,
  saveConnection,
  setConnectionDisabled,
} from '@/server/acp/connections';
import { acpConnectionNameSchema, acpDraftSchema } from '@/server/protocol/acp';
import { router, teamProcedure } from '../trpc';

const manage = teamProcedure('profiles:manage');
const byName = z.object({ name: acpConnectionNameSchema });

export const acpRouter = router({
  list: teamProcedure('read').query(({ ctx }) => listConnections(ctx.access)),

  /** Why no external agent can run on this server, if none can. */
  problem: manage.query(({ ctx }) => sandboxProblem(ctx.services.sandboxes.shell) ?? null),

  save: manage
    .input(acpDraftSchema)
    .mutation(({ ctx, input }) => saveConnection(ctx.services, ctx.access, input)),

  setDisabled: manage
    .input(byName.extend({ disabled: z.boolean() }))
    .mutation(({ ctx, input }) => setConnectionDisabled(ctx.access, input.name, input.disabled)),

  remove: manage
    .input(byName)
    .mutation(({ ctx, input }) => removeConnection(ctx.services, ctx.access, input.name)),
});
