import { z } from 'zod';
import { readSnapshot } from '@/server/db/log/reading';
import { budgetSchema } from '@/server/protocol/budget';
import type { Ask } from '@/server/protocol/events';
import { lineUpTo } from '@/server/protocol/limits';
import { archiveSession, deleteSession, updateSession } from '@/server/sessions/manage-session';
import { getSession } from '@/server/sessions/records';
import { submit } from '@/server/sessions/submit';
import { router, teamProcedure } from '../trpc';

export const sessionInput = z.object({ sessionId: z.string() });

export const sessionRouter = router({
  /** The session as it was at `snapshot.state.seq`. Follow it from there. */
  get: teamProcedure('read')
    .input(sessionInput)
    .query(async ({ ctx: { access, services }, input }) => ({
      session: await getSession(access.db, input.sessionId),
      snapshot: await readSnapshot(access.db, input.sessionId),
      // Read after the snapshot, so that every ask in it is here or is closed by a later event.
      asks: (await access.db.ask.findMany({ where: input })).map(({ id, body }) => ({
        callId: id,
        ask: JSON.parse(body) as Ask,
      })),
      shell: services.sandboxes.shell,
    })),

  /** The session without its threads, for when its title or archiving may have changed. */
  record: teamProcedure('read')
    .input(sessionInput)
    .query(({ ctx, input }) => getSession(ctx.access.db, input.sessionId)),

  rename: teamProcedure('sessions:run')
    .input(sessionInput.extend({ title: lineUpTo(200) }))
    .mutation(({ ctx, input: { sessionId, title } }) =>
      updateSession(ctx.services, ctx.access, sessionId, { title }),
    ),

  archive: teamProcedure('sessions:run')
    .input(sessionInput)
    .mutation(({ ctx, input }) => archiveSession(ctx.services, ctx.access, input.sessionId)),

  delete: teamProcedure('sessions:run')
    .input(sessionInput)
    .mutation(({ ctx, input }) => deleteSession(ctx.services, ctx.access, input.sessionId)),

  setBudget: teamProcedure('budgets:manage')
    .input(sessionInput.extend({ budget: budgetSchema }))
    .mutation(async ({ ctx, input: { sessionId, budget } }) => {
      await submit(ctx.services, ctx.access, sessionId, [{ type: 'budget', budget }]);
    }),
});
