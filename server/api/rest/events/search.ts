// The log is indexed by sequence number. These find the number for what a client knows: an id or a time.
import { readEvents } from '@/server/db/log/reading';
import { toEvent } from '@/server/db/log/rows';
import type { SessionEvent } from '@/server/protocol/events';
import { FieldRefusal } from '../errors';
import { originOf } from './ids';
import type { Position, Projector } from './projector';

/** `field` names the id in errors. */
export async function positionOf(projector: Projector, id: string, field: string): Promise<Position> {
  const source = await findSource(projector, id);
  if (!source) throw new FieldRefusal(field, 'Must be the id of an event of this session');
  const candidates = [source, ...(await otherPlacesOf(projector, source))].sort((a, b) => a.seq - b.seq);
  const placed = (await projector.project(candidates)).find(({ event }) => event.id === id);
  // It is still queued, or belongs to another view.
  return placed?.position ?? [source.seq, Number.MAX_SAFE_INTEGER];
}

/** From the end, since a client that reconnects is seldom far behind. */
async function findSource({ db, sessionId }: Projector, id: string): Promise<SessionEvent | undefined> {
  const origin = originOf(id);
  if (!origin) return undefined;
  const holdsId =
    'callId' in origin
      ? { type: { in: ['model.replied', 'call.asked'] }, body: { contains: `d":"${origin.callId}"` } }
      : { body: { startsWith: `{"id":"${origin.eventId}"` } };
  const row = await db.event.findFirst({ where: { sessionId, ...holdsId }, orderBy: { seq: 'desc' } });
  return row ? toEvent(row) : undefined;
}

/** A call shows with its reply or with its first ask, and a message shows where it was delivered. */
async function otherPlacesOf({ db, sessionId }: Projector, { type, seq, threadId }: SessionEvent) {
  if (type === 'call.asked') {
    const earlier = { threadId, beforeSeq: seq, order: 'desc' } as const;
    const [reply] = await readEvents(db, sessionId, { ...earlier, types: ['model.replied'], limit: 1 });
    if (!reply) return [];
    return [
      reply,
      ...(await readEvents(db, sessionId, { ...earlier, types: ['call.asked'], afterSeq: reply.seq })),
    ];
  }
  if (type !== 'message.queued' && type !== 'child.reported') return [];
  return readEvents(db, sessionId, { threadId, types: ['mail.delivered'], afterSeq: seq, limit: 1 });
}

/** The first event that was logged at `time` or later, or `lastSeq + 1`. */
export async function firstSeqFrom(projector: Projector, time: number, lastSeq: number): Promise<number> {
  let [low, high] = [1, lastSeq + 1];
  while (low < high) {
    const middle = Math.floor((low + high) / 2);
    const [event] = await projector.read([middle]);
    if (event && event.at < time) low = middle + 1;
    else high = middle;
  }
  return low;
}
