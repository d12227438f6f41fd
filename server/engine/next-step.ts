import type { SessionTree } from '@/server/protocol/session-tree';
import type { OpenCall, ThreadState, Turn } from '@/server/protocol/thread-state';

export type Step = 'ask_model' | 'run_calls' | 'end_turn';

/**
 * What a thread has to do now, or null if it must wait for an event. It follows from the log alone, which
 * is why recovery needs no path of its own.
 */
export function nextStep(tree: SessionTree, thread: ThreadState): Step | null {
  const { turn } = thread;
  if (!turn) return null;

  // Descendants end first, so that their work is kept and their endings are in hand.
  if (isStopping(thread)) return tree.activeDescendants(thread.id).some(isStopping) ? null : 'end_turn';
  if (thread.hold) return null;
  if (turn.calls.length > 0) return runnableCalls(turn).length > 0 ? 'run_calls' : null;
  if (!turn.answered && turn.verdict?.outcome !== 'failed') return 'ask_model';
  if (!thread.parentId || turn.report === 'update' || turn.report === 'question') return 'end_turn';

  // A child has not ended until its descendants rest and it has handled their messages.
  const hasBusyDescendants = tree.activeDescendants(thread.id).length > 0;
  const mustRead = thread.mailbox.some((mail) => hasBusyDescendants || mail.from === 'child');
  if (mustRead && !turn.verdict) return 'ask_model';
  return hasBusyDescendants ? null : 'end_turn';
}

export function isStopping(thread: ThreadState): boolean {
  return thread.turn?.verdict?.outcome === 'interrupted';
}

/** An ordered call once it is the first, or else all the calls ahead of the first ordered one. */
export function runnableCalls({ calls }: Turn): OpenCall[] {
  const barrier = calls.findIndex((call) => call.ordered);
  const front = barrier === -1 ? calls : calls.slice(0, Math.max(barrier, 1));
  return front.filter((call) => call.phase === 'ready');
}
