import type { LoadedSession } from './loaded-session';
import { UNKNOWN_RESULT } from './notices';

/**
 * Closes what was under way when the last owner stopped. A model request is made again. A call that had
 * started is not, since it may have taken effect: the model is told so, and decides.
 */
export function closeBrokenSteps({ tree, journal }: LoadedSession): void {
  for (const { id, turn } of tree.active()) {
    if (turn?.requestId) journal.append(id, { type: 'model.abandoned', requestId: turn.requestId, text: '' });
    for (const call of turn?.calls.filter(({ phase }) => phase === 'started') ?? []) {
      journal.append(id, {
        type: 'call.finished',
        callId: call.id,
        status: 'unknown',
        output: { text: UNKNOWN_RESULT },
      });
    }
  }
}
