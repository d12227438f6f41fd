import { formatCost, formatDollars, formatTokens } from '@/components/ui/format';
import { totalTokens, type Usage } from '@/server/protocol/usage';

export interface Measure {
  amount(usage: Usage): number;
  /** The part of the amount that came from the provider's cache. */
  cached(usage: Usage): number;
  describe(usage: Usage): string;
  tick(amount: number): string;
}

export const MEASURES = {
  tokens: {
    amount: totalTokens,
    cached: (usage) => usage.cacheRead,
    describe: (usage) => `${formatTokens(totalTokens(usage))} tokens`,
    tick: formatTokens,
  },
  cost: { amount: (usage) => usage.cost, cached: () => 0, describe: formatCost, tick: formatDollars },
} satisfies Record<string, Measure>;

/** One bar of a chart, which leads to the sessions behind it. */
export interface Slice {
  key: string;
  usage: Usage;
  href: string;
}

export function formatCacheHits({ input, cacheRead }: Usage): string {
  return input === 0 ? '–' : `${Math.round((cacheRead / input) * 100)}%`;
}

const DAY_FORMATS = {
  short: new Intl.DateTimeFormat('en', { month: 'short', day: 'numeric', timeZone: 'UTC' }),
  long: new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeZone: 'UTC' }),
};

/** `day` is YYYY-MM-DD. */
export function formatDay(day: string, length: keyof typeof DAY_FORMATS): string {
  return DAY_FORMATS[length].format(new Date(day));
}
