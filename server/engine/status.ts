import type { HoldReason, SessionStatus, StopReason, ThreadStatus } from '@/server/protocol/events';
import type { SessionTree } from '@/server/protocol/session-tree';
import { askingCalls, type ThreadState } from '@/server/protocol/thread-state';
import { isStopping } from './next-step';

interface Standing<Status> {
  status: Status;
  stopReason: StopReason | null;
}

const RUNNING = { status: 'running', stopReason: null } as const;

const HOLD_STOP_REASONS: Record<HoldReason, StopReason> = {
  paused: { type: 'end_turn' },
  stopped: { type: 'end_turn' },
  budget: { type: 'budget_reached' },
  failed: { type: 'retries_exhausted' },
};

/** An external agent's step lasts through its approvals, since its process has to. */
export function isParked(thread: ThreadState): boolean {
  return thread.turn?.isExternal === true && !isStopping(thread) && askingCalls(thread).length > 0;
}

/** `isWorking`: the thread is in the middle of a step. */
export function threadStanding(thread: ThreadState, isWorking: boolean): Standing<ThreadStatus> {
  if (isWorking || isStopping(thread)) return RUNNING;
  if (thread.archived) return { status: 'archived', stopReason: null };
  if (thread.hold) return held(thread.hold.reason);
  if (!thread.turn) return idle(thread);
  // A turn that has nothing to do and asks nobody is blocked on a child.
  return waiting([thread]) ?? RUNNING;
}

export function sessionStanding(tree: SessionTree, isWorking: boolean): Standing<SessionStatus> {
  if (isWorking) return RUNNING;
  const active = tree.active();
  const holds = [tree.coordinator, ...active].flatMap((thread) => thread.hold?.reason ?? []);
  const hold = holds.find((reason) => reason === 'budget') ?? holds[0];
  return waiting(active) ?? (hold ? held(hold) : idle(tree.coordinator));
}

export function hasChanged<Status>(was: Standing<Status>, now: Standing<Status>): boolean {
  if (was.status !== now.status) return true;
  // What has never run has no stop reason, and needs no event to say that it is still idle.
  return was.stopReason !== null && JSON.stringify(was.stopReason) !== JSON.stringify(now.stopReason);
}

function waiting(threads: ThreadState[]): Standing<'waiting'> | undefined {
  const callIds = threads.flatMap(askingCalls).map((call) => call.id);
  return callIds.length > 0
    ? { status: 'waiting', stopReason: { type: 'requires_action', callIds } }
    : undefined;
}

function held(reason: HoldReason): Standing<'held'> {
  return { status: 'held', stopReason: HOLD_STOP_REASONS[reason] };
}

function idle(thread: ThreadState): Standing<'idle'> {
  return { status: 'idle', stopReason: { type: thread.lastOutcome === 'refused' ? 'refusal' : 'end_turn' } };
}
