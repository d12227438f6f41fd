import type { HoldReason, Outcome } from '@/server/protocol/events';
import type { ThreadState } from '@/server/protocol/thread-state';

const HOLDS: Record<HoldReason, string> = {
  paused: 'Paused',
  stopped: 'Stopped',
  budget: 'Out of budget',
  failed: 'Failed',
};

export const OUTCOMES: Record<Outcome, string> = {
  completed: 'Finished',
  refused: 'Declined',
  failed: 'Failed',
  limit: 'Stopped at a limit',
  interrupted: 'Interrupted',
};

/** What a thread is doing, or how it came to rest, in a few words. */
export function activityOf({ archived, hold, turn, lastOutcome }: ThreadState): string {
  if (archived) return 'Archived';
  if (hold) return HOLDS[hold.reason];
  if (!turn) return lastOutcome ? OUTCOMES[lastOutcome] : 'Not started';

  const asking = turn.calls.find((call) => call.phase === 'asking');
  if (asking?.ask === 'client') return `Waiting for the API client to run ${asking.name}`;
  if (asking) return asking.ask === 'question' ? 'Needs an answer' : `Needs approval for ${asking.name}`;
  const working = turn.calls.find((call) => call.phase !== 'blocked');
  if (working) return `${working.name} ${working.label}`.trim();
  return turn.calls.length > 0 || turn.answered ? 'Delegating' : 'Thinking';
}

export function workedMs({ workedMs: ended, turn }: ThreadState, now: number): number {
  return ended + (turn ? Math.max(0, now - turn.startedAt) : 0);
}
