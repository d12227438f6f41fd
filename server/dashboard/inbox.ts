import type { TeamDb } from '@/server/db/team-db';
import { WAITING } from '@/server/environments/refused-hosts';
import type { ChangeRequest } from '@/server/protocol/change-request';
import type { Ask } from '@/server/protocol/events';
import type { ThreadState } from '@/server/protocol/thread-state';

const SHOWN_ASKS = 50;
export const TO_REVIEW = { awaitsPerson: 1 };
const WITH_SESSION = { session: { select: { id: true, title: true } } };

/** The approvals and questions that have waited longest, from any depth of any session. */
export async function listAsks(db: TeamDb) {
  const rows = await db.ask.findMany({
    orderBy: [{ createdAt: 'asc' }, { id: 'asc' }],
    take: SHOWN_ASKS,
    include: WITH_SESSION,
  });
  const threads = await Promise.all(rows.map(({ threadId: id }) => db.thread.findUnique({ where: { id } })));
  return rows.flatMap(({ id, body, createdAt, session }, index) => {
    const row = threads[index];
    if (!row) return [];
    const { name, description }: ThreadState = JSON.parse(row.state);
    const ask: Ask = JSON.parse(body);
    return { callId: id, ask, createdAt, session, thread: { id: row.id, name, description } };
  });
}

/** The change requests that await a person, newest first. */
export async function listReviews(db: TeamDb, limit: number) {
  const rows = await db.changeRequest.findMany({
    where: TO_REVIEW,
    orderBy: { updatedAt: 'desc' },
    take: limit,
    include: WITH_SESSION,
  });
  return rows.map(({ body, updatedAt, session }) => ({ ...summariseRequest(body), updatedAt, session }));
}

export function summariseRequest(body: string) {
  const { id, title, state, files, targetBranch, head }: ChangeRequest = JSON.parse(body);
  return { id, title, state, files, targetBranch, head };
}

/** What every page keeps up to date: how much waits, and the newest of it for a notification. */
export async function inboxSummary(db: TeamDb) {
  const [asks, reviews, hosts, ask, [review]] = await Promise.all([
    db.ask.count(),
    db.changeRequest.count({ where: TO_REVIEW }),
    db.refusedHost.count({ where: WAITING }),
    db.ask.findFirst({ orderBy: { createdAt: 'desc' }, include: WITH_SESSION }),
    listReviews(db, 1),
  ]);
  const arrivals = [
    ask && {
      key: ask.id,
      at: ask.createdAt.getTime(),
      kind: (JSON.parse(ask.body) as Ask).kind,
      title: ask.session.title,
    },
    review && {
      key: `${review.id} ${review.head}`,
      at: review.updatedAt.getTime(),
      kind: 'review' as const,
      title: review.session.title,
    },
  ];
  return { asks, reviews, hosts, newest: arrivals.flatMap((arrival) => arrival ?? []) };
}
