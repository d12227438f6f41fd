import { z } from 'zod';
import { totalTokens, type Usage } from './usage';

/** A cap in tokens, in US dollars, or both. Null means no cap of that kind. */
export const budgetSchema = z.object({
  tokens: z.int().positive().nullable().default(null),
  cost: z.number().positive().nullable().default(null),
});
export type Budget = z.infer<typeof budgetSchema>;

export const DEFAULT_SESSION_BUDGET: Budget = { tokens: 100_000_000, cost: null };

/** From this share on, people are warned that work will pause. */
export const BUDGET_WARNING_SHARE = 0.8;

/** The share used of whichever cap is nearer; 1 or more means that the budget is spent. */
export function budgetShare(budget: Budget, usage: Usage): number {
  return Math.max(
    budget.tokens === null ? 0 : totalTokens(usage) / budget.tokens,
    budget.cost === null ? 0 : usage.cost / budget.cost,
  );
}
