import type { TeamTables } from '@/server/db/team-db';
import { type Budget, budgetSchema, budgetShare } from '@/server/protocol/budget';
import { addUsage, NO_USAGE, type Usage } from '@/server/protocol/usage';
import type { Services } from '@/server/services';

const budgets = new WeakMap<TeamTables, Promise<Budget | null>>();
const spendsUnderWay = new WeakMap<TeamTables, Promise<Usage>>();

export async function readMonthlyBudget(db: TeamTables): Promise<Budget | null> {
  const team = await db.team.findFirst({ select: { monthlyBudget: true } });
  return team?.monthlyBudget ? budgetSchema.parse(JSON.parse(team.monthlyBudget)) : null;
}

/** Call it once a change to the team's budget is stored. */
export function forgetMonthlyBudget(db: TeamTables): void {
  budgets.delete(db);
}

/** What the team has spent in this calendar month (UTC). */
export async function monthlySpend(db: TeamTables): Promise<Usage> {
  const { _sum: sums } = await db.spend.aggregate({
    where: { day: { gte: `${new Date().toISOString().slice(0, 7)}-01` } },
    _sum: { input: true, output: true, cacheRead: true, cacheWrite: true, cost: true, unpricedCalls: true },
  });
  return sums.input === null ? NO_USAGE : addUsage(NO_USAGE, sums as Usage);
}

/** Asked before each model request. A team with no budget costs no query, and callers share the one under way. */
export function teamBudgetGate({ database }: Pick<Services, 'database'>, teamId: string) {
  return async (isPriced: boolean): Promise<string | undefined> => {
    const db = database.team(teamId);
    const budget = await shared(budgets, db, () => readMonthlyBudget(db));
    if (!budget) return undefined;
    if (budget.cost !== null && !isPriced) {
      return "The team's budget is in money, and this model's price is unknown. Set its price, or budget in tokens.";
    }
    const spend = await shared(spendsUnderWay, db, () =>
      monthlySpend(db).finally(() => spendsUnderWay.delete(db)),
    );
    return budgetShare(budget, spend) >= 1
      ? "The team's budget for this month is spent. An admin can raise it."
      : undefined;
  };
}

function shared<Value>(
  cache: WeakMap<TeamTables, Promise<Value>>,
  db: TeamTables,
  read: () => Promise<Value>,
): Promise<Value> {
  const known = cache.get(db);
  if (known) return known;
  const reading = read();
  cache.set(db, reading);
  reading.catch(() => cache.delete(db));
  return reading;
}
