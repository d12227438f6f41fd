import type { z } from 'zod';
import type { TeamDb } from '@/server/db/team-db';
import type { Ask } from '@/server/protocol/events';
import { toSessionRecord } from '@/server/sessions/records';
import { summariseRequest, TO_REVIEW } from './inbox';
import { type Matcher, matcherFor, sessionFilterSchema } from './session-filter';
import { type Place, placeSchema, readView, type View, viewSchema } from './session-views';

const PAGE_SESSIONS = 25;
const LARGEST_BATCH = 400;

export const sessionQuerySchema = sessionFilterSchema.extend({
  view: viewSchema,
  cursor: placeSchema.nullish(),
});

/** A page of one view, newest first. A session keeps its place for as long as it stays in the view. */
export async function listSessions(db: TeamDb, query: z.infer<typeof sessionQuerySchema>) {
  const { view, cursor, ...filter } = query;
  const places = await findPlaces(db, view, await matcherFor(db, filter), cursor);
  const page = places.slice(0, PAGE_SESSIONS);
  return {
    sessions: await describe(
      db,
      page.map(({ id }) => id),
    ),
    nextCursor: places.length > PAGE_SESSIONS ? page.at(-1) : undefined,
  };
}

/** More than a page, if there are that many. */
async function findPlaces(db: TeamDb, view: View, { where, sieves }: Matcher, cursor?: Place | null) {
  const found: Place[] = [];
  for (let after = cursor, take = PAGE_SESSIONS + 1; ; take = Math.min(take * 4, LARGEST_BATCH)) {
    const batch = await readView(db, view, { where, after, take });
    let ids = batch.map(({ id }) => id);
    for (const sieve of sieves) if (ids.length > 0) ids = await sieve(ids);
    found.push(...batch.filter(({ id }) => ids.includes(id)));
    if (found.length > PAGE_SESSIONS || batch.length < take) return found;
    after = batch.at(-1);
  }
}

async function describe(db: TeamDb, ids: string[]) {
  if (ids.length === 0) return [];
  const rows = await db.session.findMany({
    where: { id: { in: ids } },
    include: {
      asks: { select: { body: true } },
      changeRequests: { where: TO_REVIEW, select: { body: true } },
    },
  });
  rows.sort((a, b) => ids.indexOf(a.id) - ids.indexOf(b.id));
  return rows.map(({ asks, changeRequests: [request], ...row }) => {
    const { id, title, profileName, creatorName, projectId, createdAt, archivedAt, settings, state } =
      toSessionRecord(row);
    return {
      id,
      title,
      profileName,
      creatorName,
      projectId,
      createdAt,
      isDemo: settings.demo,
      seq: state.seq,
      status: archivedAt ? ('archived' as const) : state.status,
      stopReason: state.stopReason?.type,
      usage: state.usage,
      asks: asks.map(({ body }) => (JSON.parse(body) as Ask).kind),
      review: request && summariseRequest(request.body),
    };
  });
}
