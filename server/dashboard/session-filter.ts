import { z } from 'zod';
import type { TeamDb } from '@/server/db/team-db';
import type { SessionWhere } from './session-views';
import { DAY_MS } from './spend';

/** Up to this many, the matching spend is read at once. With more, matches are common enough to walk up to. */
const FEW_SPEND_ROWS = 400;

const daySchema = z.iso.date('Give the day as YYYY-MM-DD');
const nameSchema = z.string().max(300);

/** `profile`, `model` and the days match one piece of work, at any depth, as the charts of spend do. */
export const sessionFilterSchema = z
  .object({
    search: z.string().max(200),
    project: nameSchema,
    /** A canonical id. */
    profile: nameSchema,
    model: nameSchema,
    day: daySchema,
    since: daySchema,
  })
  .partial();
type Filter = z.infer<typeof sessionFilterSchema>;

export interface Matcher {
  where: SessionWhere;
  /** For what `where` cannot say: those of these sessions that match. */
  sift?(ids: string[]): Promise<Set<string>>;
}

export async function matcherFor(db: TeamDb, filter: Filter): Promise<Matcher> {
  const { search = '', project, profile, model, day, since } = filter;
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  const where = { projectId: project, AND: words.map(titleHolds) };
  const matcher = profile || model || day || since ? await workMatcher(db, filter) : { where: {} };
  const sifts = [matcher.sift, words.some((word) => WILDCARDS.test(word)) && exactly(db, words)];
  const [first, second] = sifts.filter((sift) => !!sift);
  return {
    where: { AND: [where, matcher.where] },
    sift: first && second ? async (ids) => second([...(await first(ids))]) : first,
  };
}

// Prisma passes these on to LIKE, and the two databases have no way in common to escape them.
const WILDCARDS = /[%_\\]/;

function titleHolds(word: string): SessionWhere {
  return { searchTitle: { contains: word.split(WILDCARDS).join('_') } };
}

function exactly(db: TeamDb, words: string[]) {
  return async (ids: string[]) => {
    const rows = await db.session.findMany({
      where: { id: { in: ids } },
      select: { id: true, searchTitle: true },
    });
    const matches = rows.filter(({ searchTitle }) => words.every((word) => searchTitle.includes(word)));
    return new Set(matches.map(({ id }) => id));
  };
}

/** Spend has no relation to join on, since it outlives its session. */
async function workMatcher(db: TeamDb, filter: Filter): Promise<Matcher> {
  const { profile, model, day, since } = filter;
  const spend = { profileId: profile, model, day: { equals: day, gte: since } };
  const select = { sessionId: true } as const;
  const few = await db.spend.findMany({ where: spend, select, take: FEW_SPEND_ROWS + 1 });
  // A session that no model has answered yet still has a profile and a day.
  const started = model ? undefined : await startedAs(db, filter);
  const startedInTime = { createdAt: { lt: day ? endOf(day) : undefined } };
  if (few.length <= FEW_SPEND_ROWS) {
    const spent = { id: { in: [...new Set(few.map(({ sessionId }) => sessionId))] } };
    return { where: started ? { OR: [spent, started] } : spent };
  }
  const start = day ?? since;
  return {
    where: { ...startedInTime, updatedAt: { gte: start ? new Date(start) : undefined } },
    async sift(ids) {
      const [spent, own] = await Promise.all([
        db.spend.findMany({ where: { ...spend, sessionId: { in: ids } }, select }),
        started ? db.session.findMany({ where: { ...started, id: { in: ids } }, select: { id: true } }) : [],
      ]);
      return new Set([...spent.map(({ sessionId }) => sessionId), ...own.map(({ id }) => id)]);
    },
  };
}

async function startedAs(db: TeamDb, { profile, day, since }: Filter): Promise<SessionWhere> {
  const conditions: SessionWhere[] = [];
  if (day) conditions.push({ createdAt: { gte: new Date(day), lt: endOf(day) } });
  if (since) conditions.push({ createdAt: { gte: new Date(since) } });
  if (profile) {
    const saved = await db.profile.findMany({ where: { canonicalId: profile }, select: { id: true } });
    conditions.push({ profileId: { in: [profile, ...saved.map(({ id }) => id)] } });
  }
  return { AND: conditions };
}

function endOf(day: string): Date {
  return new Date(Date.parse(day) + DAY_MS);
}
