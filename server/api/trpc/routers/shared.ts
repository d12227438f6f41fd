import { z } from 'zod';
import { readArtifact, readEvents, readSnapshot } from '@/server/db/log/reading';
import { getSession } from '@/server/sessions/records';
import { sharedEvent, sharedSnapshot } from '@/server/teams/shared-view';
import { linkProcedure, router } from '../trpc';

const PAGE_EVENTS = 200;
const MAX_EVENTS = 1000;

/** All that a shared link reaches. The session always comes from the link, never from the input. */
export const sharedRouter = router({
  session: linkProcedure.query(async ({ ctx: { link } }) => {
    const { id, title } = await getSession(link.db, link.sessionId);
    return { id, title, snapshot: sharedSnapshot(await readSnapshot(link.db, id)) };
  }),

  /** The last events before `beforeSeq`, oldest first. */
  transcript: linkProcedure
    .input(
      z.object({
        threadId: z.string(),
        beforeSeq: z.int32().optional(),
        limit: z.int().min(1).max(MAX_EVENTS).default(PAGE_EVENTS),
      }),
    )
    .query(async ({ ctx: { link }, input: { threadId, beforeSeq, limit } }) => {
      const events = await readEvents(link.db, link.sessionId, { threadId, beforeSeq, limit, order: 'desc' });
      return events.reverse().map(sharedEvent);
    }),

  events: linkProcedure
    .input(z.object({ seqs: z.array(z.int32()).max(MAX_EVENTS) }))
    .query(async ({ ctx: { link }, input: { seqs } }) =>
      (await readEvents(link.db, link.sessionId, { seqs })).map(sharedEvent),
    ),

  artifact: linkProcedure
    .input(z.object({ id: z.string() }))
    .query(({ ctx: { link }, input }) => readArtifact(link.db, link.sessionId, input.id)),
});
