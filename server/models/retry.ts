import { setTimeout as sleep } from 'node:timers/promises';
import type { ReplyListener } from '@/server/protocol/conversation';
import { ProviderFailure } from './failure';
import type { Target } from './targets';

export interface RetryPolicy {
  /** Tries for each model of a role, the first included. */
  attempts: number;
  baseDelayMs: number;
}

/** Waits about a minute in all, which is the window of most rate limits. */
export const DEFAULT_RETRY: RetryPolicy = { attempts: 8, baseDelayMs: 1000 };
/** A provider that asks for more than this is out for now, and a person had better know. */
export const LONGEST_RETRY_AFTER_MS = 5 * 60_000;
const LONGEST_BACKOFF_MS = 30_000;
/** Each stall costs a whole time-out, so they get fewer tries. */
const STALLED_ATTEMPTS = 3;

interface Candidate {
  target: Target;
  failures: number;
  stalls: number;
  /** What its last failure asks to be waited before its next try. */
  delayMs: number;
}

/**
 * Tries the targets in turn, round after round, until one answers. A rate limit is waited out on the same
 * model, whose prompt cache is warm. What only a person can mend is reported at once for the first model,
 * and merely puts a later one out of the running.
 */
export async function withRetries<T>(
  targets: Target[],
  policy: RetryPolicy,
  listener: ReplyListener,
  attempt: (target: Target) => Promise<T>,
): Promise<T> {
  const queue: Candidate[] = targets.map((target) => ({ target, failures: 0, stalls: 0, delayMs: 0 }));
  let lastFailure: ProviderFailure | undefined;

  for (let candidate = queue.shift(); candidate; candidate = queue.shift()) {
    if (lastFailure) {
      listener.onRetry(lastFailure, candidate.delayMs);
      await sleep(candidate.delayMs, undefined, { signal: listener.signal });
    }
    try {
      return await attempt(candidate.target);
    } catch (error) {
      if (!(error instanceof ProviderFailure) || error.fault === 'context_overflow') throw error;
      if (!error.transient && error.fault !== 'stalled' && candidate.target === targets[0]) throw error;
      lastFailure = error;
      candidate.failures++;
      if (error.fault === 'stalled') candidate.stalls++;
      if (!deservesRetry(candidate, error, policy)) continue;
      candidate.delayMs = delayAfter(candidate.failures, error, policy);
      if (error.fault === 'rate_limited') queue.unshift(candidate);
      else queue.push(candidate);
    }
  }
  throw lastFailure;
}

function deservesRetry(
  { failures, stalls }: Candidate,
  failure: ProviderFailure,
  policy: RetryPolicy,
): boolean {
  const { transient, retryAfterMs = 0 } = failure;
  return (
    transient &&
    failures < policy.attempts &&
    stalls < STALLED_ATTEMPTS &&
    retryAfterMs <= LONGEST_RETRY_AFTER_MS
  );
}

/** The jitter comes on top of what the provider asked for, or callers would all return at that instant. */
function delayAfter(failures: number, { retryAfterMs = 0 }: ProviderFailure, policy: RetryPolicy): number {
  const backoff = Math.min(policy.baseDelayMs * 2 ** (failures - 1), LONGEST_BACKOFF_MS);
  return Math.ceil(Math.max(retryAfterMs, backoff / 2) + (Math.random() * backoff) / 2);
}
