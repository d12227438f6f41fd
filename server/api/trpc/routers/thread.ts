import { z } from 'zod';
import { readArtifact, readEvents } from '@/server/db/log/reading';
import type { SessionEvent } from '@/server/protocol/events';
import { found } from '@/server/protocol/refusal';
import { getSession } from '@/server/sessions/records';
import { submit } from '@/server/sessions/submit';
import { router, teamProcedure } from '../trpc';
import { sessionInput } from './session';

const PAGE_EVENTS = 500;
const TIMELINE_PAGE_EVENTS = 2000;
const TIMELINE_TYPES = [
  'turn.started',
  'turn.ended',
  'turn.failed',
  'message.queued',
  'call.asked',
  'call.finished',
  'model.retrying',
  'history.compacted',
] as const;

const seq = z.int32().min(0);
const threadInput = sessionInput.extend({ threadId: z.string() });

function command(type: 'interrupt' | 'pause' | 'resume' | 'archive') {
  return teamProcedure('sessions:run')
    .input(threadInput)
    .mutation(async ({ ctx, input: { sessionId, threadId } }) => {
      await submit(ctx.services, ctx.access, sessionId, [{ type, threadId }]);
    });
}

/** When and how an event went, without its texts. */
function outline(event: SessionEvent) {
  const { seq, threadId, at, type } = event;
  if (event.type !== 'call.finished') return { seq, threadId, at, type };
  return {
    seq,
    threadId,
    at,
    type,
    status: event.status,
    exitCode: event.exitCode,
    durationMs: event.durationMs,
  };
}

export const threadRouter = router({
  /** A page of one thread's events between two exclusive bounds, from either end. */
  transcript: teamProcedure('read')
    .input(
      threadInput.extend({
        afterSeq: seq.optional(),
        beforeSeq: seq.optional(),
        order: z.enum(['asc', 'desc']),
        limit: z.int().min(1).max(PAGE_EVENTS),
      }),
    )
    .query(async ({ ctx: { access }, input: { sessionId, ...query } }) => {
      const where = { id: query.threadId, sessionId };
      found(await access.db.thread.findUnique({ where, select: { id: true } }), `Thread ${query.threadId}`);
      return readEvents(access.db, sessionId, query);
    }),

  events: teamProcedure('read')
    .input(sessionInput.extend({ seqs: z.array(seq).max(PAGE_EVENTS) }))
    .query(async ({ ctx: { access }, input: { sessionId, seqs } }) => {
      await getSession(access.db, sessionId);
      return readEvents(access.db, sessionId, { seqs });
    }),

  /** The next page of what the timeline draws, for all threads. An empty page is the end. */
  timeline: teamProcedure('read')
    .input(sessionInput.extend({ afterSeq: seq }))
    .query(async ({ ctx: { access }, input: { sessionId, afterSeq } }) => {
      await getSession(access.db, sessionId);
      const query = { afterSeq, types: TIMELINE_TYPES, limit: TIMELINE_PAGE_EVENTS };
      return (await readEvents(access.db, sessionId, query)).map(outline);
    }),

  artifact: teamProcedure('read')
    .input(sessionInput.extend({ artifactId: z.string() }))
    .query(({ ctx, input }) => readArtifact(ctx.access.db, input.sessionId, input.artifactId)),

  interrupt: command('interrupt'),
  pause: command('pause'),
  resume: command('resume'),
  archive: command('archive'),
});
