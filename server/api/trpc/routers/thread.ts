import { z } from 'zod';
import { readArtifact, readEvents } from '@/server/db/log/reading';
import { getSession } from '@/server/sessions/records';
import { submit } from '@/server/sessions/submit';
import {
  eventsQuerySchema,
  readTimeline,
  readTranscript,
  timelineQuerySchema,
  transcriptQuerySchema,
} from '@/server/sessions/transcript';
import { router, teamProcedure } from '../trpc';
import { sessionInput } from './session';

const threadInput = sessionInput.extend({ threadId: z.string() });

function command(type: 'interrupt' | 'pause' | 'resume' | 'archive') {
  return teamProcedure('sessions:run')
    .input(threadInput)
    .mutation(async ({ ctx, input: { sessionId, threadId } }) => {
      await submit(ctx.services, ctx.access, sessionId, [{ type, threadId }]);
    });
}

export const threadRouter = router({
  transcript: teamProcedure('read')
    .input(sessionInput.extend(transcriptQuerySchema.shape))
    .query(({ ctx, input }) => readTranscript(ctx.access.db, input.sessionId, input)),

  events: teamProcedure('read')
    .input(sessionInput.extend(eventsQuerySchema.shape))
    .query(async ({ ctx: { access }, input: { sessionId, seqs } }) => {
      await getSession(access.db, sessionId);
      return readEvents(access.db, sessionId, { seqs });
    }),

  timeline: teamProcedure('read')
    .input(sessionInput.extend(timelineQuerySchema.shape))
    .query(async ({ ctx: { access }, input: { sessionId, afterSeq } }) => {
      await getSession(access.db, sessionId);
      return readTimeline(access.db, sessionId, afterSeq);
    }),

  artifact: teamProcedure('read')
    .input(sessionInput.extend({ artifactId: z.string() }))
    .query(({ ctx, input }) => readArtifact(ctx.access.db, input.sessionId, input.artifactId)),

  interrupt: command('interrupt'),
  pause: command('pause'),
  resume: command('resume'),
  archive: command('archive'),
});
