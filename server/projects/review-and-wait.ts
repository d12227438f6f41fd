import { followSession } from '@/server/cluster/follow';
import type { ChangeRequest } from '@/server/protocol/change-request';
import type { SessionEvent } from '@/server/protocol/events';
import { found, Refusal } from '@/server/protocol/refusal';
import type { Review } from '@/server/protocol/review-rules';
import type { Services } from '@/server/services';
import { getSession } from '@/server/sessions/records';
import { submit } from '@/server/sessions/submit';
import type { Access } from '@/server/teams/access';

/**
 * Merges, closes or reopens a request, and resolves with the request once that is over. A merge that did not
 * happen has its reason in `state`, `check` or `problem`. Rejects if the session would not take the review.
 */
export async function reviewAndWait(
  services: Services,
  access: Access,
  sessionId: string,
  review: Review & { requestId: string },
): Promise<ChangeRequest> {
  const { db } = access;
  const { state } = await getSession(db, sessionId);
  const [input] = await submit(services, access, sessionId, [{ type: 'review', ...review }]);
  const over = new AbortController();
  let isTaken = false;
  let outcome: ChangeRequest | undefined;

  function watch(event: SessionEvent): void {
    if (event.id === input?.id) {
      if (event.type === 'input.refused') throw new Refusal('conflict', event.reason);
      isTaken = true;
    }
    if (!isTaken || event.type !== 'change_request.updated') return;
    if (event.request.id !== review.requestId || event.request.queued) return;
    outcome ??= event.request;
    over.abort();
  }

  await followSession(services.bus, db, sessionId, {
    afterSeq: state.seq,
    signal: over.signal,
    isAllowed: () => access.isStillValid(),
    onEvents: (events) => events.forEach(watch),
    async onHeartbeat() {
      if ((await getSession(db, sessionId)).archivedAt)
        throw new Refusal('conflict', 'The session was archived before the review was done.');
    },
  });
  return found(outcome, `Session ${sessionId}`);
}
