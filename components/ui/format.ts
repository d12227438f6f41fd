import type { Usage } from '@/server/protocol/usage';

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const dollars = new Intl.NumberFormat('en', { style: 'currency', currency: 'USD' });
const day = new Intl.DateTimeFormat('en', { dateStyle: 'medium' });
const dayAndTime = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'medium' });

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;

export type Instant = Date | string | number;

/** 950, 12.3K, 1.5M */
export function formatTokens(tokens: number): string {
  return compact.format(tokens);
}

/** 1 file, 1,200 files */
export function formatCount(count: number, singular: string, plural = `${singular}s`): string {
  return `${count.toLocaleString('en')} ${count === 1 ? singular : plural}`;
}

/** 320ms, 12s, 3m 5s, 2h 10m */
export function formatDuration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.floor(ms))}ms`;
  if (ms < MINUTE) return `${Math.floor(ms / 1000)}s`;
  if (ms < HOUR) return `${Math.floor(ms / MINUTE)}m ${Math.floor((ms % MINUTE) / 1000)}s`;
  return `${Math.floor(ms / HOUR)}h ${Math.floor((ms % HOUR) / MINUTE)}m`;
}

export function formatDollars(amount: number): string {
  return amount > 0 && amount < 0.01 ? '<$0.01' : dollars.format(amount);
}

/** With unpriced calls the cost is a lower bound, or not known at all. It is never shown as zero. */
export function formatCost({ cost, unpricedCalls }: Pick<Usage, 'cost' | 'unpricedCalls'>): string {
  if (unpricedCalls === 0) return formatDollars(cost);
  return cost < 0.01 ? 'Unknown' : `≥ ${dollars.format(cost)}`;
}

export function formatDateTime(at: Instant): string {
  return dayAndTime.format(new Date(at));
}

/** just now, 5m ago, in 3d; from 30 days on, the date. */
export function formatRelative(at: Instant, now: number): string {
  const ahead = new Date(at).getTime() - now;
  const distance = Math.abs(ahead);
  if (distance < MINUTE) return 'just now';
  if (distance >= 30 * DAY) return day.format(new Date(at));
  const minutes = Math.round(distance / MINUTE);
  const hours = Math.round(distance / HOUR);
  const amount = minutes < 60 ? `${minutes}m` : hours < 24 ? `${hours}h` : `${Math.round(distance / DAY)}d`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}
