// How members and link holders page through a session's log.
import { z } from 'zod';
import { readEvents } from '@/server/db/log/reading';
import type { TeamDb } from '@/server/db/team-db';
import type { SessionEvent } from '@/server/protocol/events';
import { found } from '@/server/protocol/refusal';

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

export const transcriptQuerySchema = z.object({
  threadId: z.string(),
  afterSeq: seq.optional(),
  beforeSeq: seq.optional(),
  order: z.enum(['asc', 'desc']),
  limit: z.int().min(1).max(PAGE_EVENTS),
});
export const eventsQuerySchema = z.object({ seqs: z.array(seq).max(PAGE_EVENTS) });
export const timelineQuerySchema = z.object({ afterSeq: seq });

/** A page of one thread's events between two exclusive bounds, from either end. */
export async function readTranscript(
  db: TeamDb,
  sessionId: string,
  query: z.infer<typeof transcriptQuerySchema>,
): Promise<SessionEvent[]> {
  const where = { id: query.threadId, sessionId };
  found(await db.thread.findUnique({ where, select: { id: true } }), `Thread ${query.threadId}`);
  return readEvents(db, sessionId, query);
}

/** The next page of what the timeline draws, for all threads and with no texts. An empty page is the end. */
export async function readTimeline(db: TeamDb, sessionId: string, afterSeq: number) {
  const events = await readEvents(db, sessionId, {
    afterSeq,
    types: TIMELINE_TYPES,
    limit: TIMELINE_PAGE_EVENTS,
  });
  return events.map((event) => {
    const { seq, threadId, at, type } = event;
    if (event.type !== 'call.finished') return { seq, threadId, at, type };
    const { status, exitCode, durationMs } = event;
    return { seq, threadId, at, type, status, exitCode, durationMs };
  });
}
