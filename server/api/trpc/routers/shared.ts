import { z } from 'zod';
import { readArtifact, readEvents, readSnapshot } from '@/server/db/log/reading';
import { getSession } from '@/server/sessions/records';
import {
  eventsQuerySchema,
  readTimeline,
  readTranscript,
  timelineQuerySchema,
  transcriptQuerySchema,
} from '@/server/sessions/transcript';
import { sharedEvent, sharedSnapshot } from '@/server/teams/shared-view';
import { linkProcedure, router } from '../trpc';

/** All that a shared link reaches. The session always comes from the link, never from the input. */
export const sharedRouter = router({
  session: linkProcedure.query(async ({ ctx: { link } }) => {
    const { id, title, settings } = await getSession(link.db, link.sessionId);
    return { id, title, demo: settings.demo, snapshot: sharedSnapshot(await readSnapshot(link.db, id)) };
  }),

  transcript: linkProcedure
    .input(transcriptQuerySchema)
    .query(async ({ ctx: { link }, input }) =>
      (await readTranscript(link.db, link.sessionId, input)).map(sharedEvent),
    ),

  timeline: linkProcedure
    .input(timelineQuerySchema)
    .query(({ ctx: { link }, input }) => readTimeline(link.db, link.sessionId, input.afterSeq)),

  events: linkProcedure
    .input(eventsQuerySchema)
    .query(async ({ ctx: { link }, input: { seqs } }) =>
      (await readEvents(link.db, link.sessionId, { seqs })).map(sharedEvent),
    ),

  artifact: linkProcedure
    .input(z.object({ id: z.string() }))
    .query(({ ctx: { link }, input }) => readArtifact(link.db, link.sessionId, input.id)),
});
