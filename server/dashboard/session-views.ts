import { z } from 'zod';
import type { TeamDb } from '@/server/db/team-db';
import { TO_REVIEW } from './inbox';

/** Each session is in exactly one of waiting, running, idle and archived. The others are parts of waiting. */
export const viewSchema = z.enum(['waiting', 'answer', 'review', 'held', 'running', 'idle', 'archived']);
export type View = z.infer<typeof viewSchema>;

/** A session's place in a view. Newer ones come first. */
export const placeSchema = z.object({ at: z.int().min(0).max(1e14), id: z.string().max(100) });
export type Place = z.infer<typeof placeSchema>;

export type SessionWhere = NonNullable<NonNullable<Parameters<TeamDb['session']['findMany']>[0]>['where']>;

interface Range {
  where: SessionWhere;
  after?: Place | null;
  take: number;
}

/** Reads along one index. A view merges several, since no index serves an `OR` of them in order. */
type Source = (db: TeamDb, range: Range) => Promise<Place[]>;

const NO_REVIEW = { changeRequests: { none: TO_REVIEW } };
const PLACE = { id: true, createdAt: true, archivedAt: true } as const;

function withStatus(status: string, condition: SessionWhere = {}): Source {
  return async (db, { where, after, take }) => {
    const rows = await db.session.findMany({
      where: { status, archivedAt: null, AND: [condition, where, past('createdAt', after)] },
      // PostgreSQL follows the index only if told to order by the column that is null, too.
      orderBy: [{ archivedAt: 'desc' }, { createdAt: 'desc' }, { id: 'desc' }],
      select: PLACE,
      take,
    });
    return rows.map(placeOf);
  };
}

const toReview: Source = async (db, { where, after, take }) => {
  const rows = await db.changeRequest.findMany({
    where: { ...TO_REVIEW, session: { AND: [where, past('createdAt', after)] } },
    orderBy: [{ session: { createdAt: 'desc' } }, { sessionId: 'desc' }],
    select: { session: { select: PLACE } },
    take,
  });
  return rows.map(({ session }) => placeOf(session));
};

const archived: Source = async (db, { where, after, take }) => {
  const rows = await db.session.findMany({
    where: { archivedAt: { not: null }, AND: [where, past('archivedAt', after)] },
    orderBy: [{ archivedAt: 'desc' }, { id: 'desc' }],
    select: PLACE,
    take,
  });
  return rows.map(placeOf);
};

// One thread can ask while its siblings keep the session running.
const toAnswer = [withStatus('waiting'), withStatus('running', { asks: { some: {} } })];
const held = withStatus('held');

const SOURCES: Record<View, Source[]> = {
  waiting: [...toAnswer, held, toReview],
  answer: toAnswer,
  review: [toReview],
  held: [held],
  running: [withStatus('running', { asks: { none: {} }, ...NO_REVIEW })],
  idle: [withStatus('idle', NO_REVIEW)],
  archived: [archived],
};

export async function readView(db: TeamDb, view: View, range: Range): Promise<Place[]> {
  const places = (await Promise.all(SOURCES[view].map((source) => source(db, range)))).flat();
  return [...new Map(places.map((place) => [place.id, place])).values()]
    .sort((a, b) => b.at - a.at || (a.id < b.id ? 1 : -1))
    .slice(0, range.take);
}

function placeOf({ id, createdAt, archivedAt }: { id: string; createdAt: Date; archivedAt: Date | null }) {
  return { id, at: (archivedAt ?? createdAt).getTime() };
}

function past(column: 'createdAt' | 'archivedAt', place: Range['after']): SessionWhere {
  if (!place) return {};
  const at = new Date(place.at);
  // As a range with an exception: given an OR, planners leave the index's order.
  return { [column]: { lte: at }, NOT: { [column]: at, id: { gte: place.id } } };
}
