import { formatDollars, formatTokens } from '@/components/ui/format';
import type { Budget } from '@/server/protocol/budget';

/** "2M tokens or $5.00" after the prefix, or nothing at all for a budget with no cap. */
export function describeBudget({ tokens, cost }: Budget, prefix: string): string {
  const caps = [
    tokens !== null && `${formatTokens(tokens)} tokens`,
    cost !== null && formatDollars(cost),
  ].filter(Boolean);
  return caps.length > 0 ? prefix + caps.join(' or ') : '';
}
