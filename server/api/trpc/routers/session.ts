import { z } from 'zod';
import { readSnapshot } from '@/server/db/log/reading';
import { budgetSchema } from '@/server/protocol/budget';
import type { Ask } from '@/server/protocol/events';
import { lineUpTo, messageTextSchema } from '@/server/protocol/limits';
import { archiveSession, deleteSession, updateSession } from '@/server/sessions/manage-session';
import { getSession } from '@/server/sessions/records';
import { retryFrom } from '@/server/sessions/retry';
import { submit } from '@/server/sessions/submit';
import { router, teamProcedure } from '../trpc';

export const sessionInput = z.object({ sessionId: z.string() });

export const sessionRouter = router({
  /** The session as it was at `snapshot.state.seq`. Follow it from there. */
  get: teamProcedure('read')
    .input(sessionInput)
    .query(async ({ ctx: { access }, input }) => ({
      session: await getSession(access.db, input.sessionId),
      snapshot: await readSnapshot(access.db, input.sessionId),
      // Read after the snapshot, so that every ask in it is here or is closed by a later event.
      asks: (await access.db.ask.findMany({ where: input })).map(({ id, body }) => ({
        callId: id,
        ask: JSON.parse(body) as Ask,
      })),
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

  /** Starts a new session from a person's message to the coordinator. */
  retry: teamProcedure('sessions:run')
    .input(
      sessionInput.extend({
        messageSeq: z.int32(),
        profile: lineUpTo(300).optional(),
        model: lineUpTo(200).optional(),
        text: messageTextSchema.optional(),
      }),
    )
    .mutation(({ ctx, input: { sessionId, ...retry } }) =>
      retryFrom(ctx.services, ctx.access, sessionId, retry),
    ),

  setBudget: teamProcedure('budgets:manage')
    .input(sessionInput.extend({ budget: budgetSchema }))
    .mutation(async ({ ctx, input: { sessionId, budget } }) => {
      await submit(ctx.services, ctx.access, sessionId, [{ type: 'budget', budget }]);
    }),
});
