import type { ChangeRequest } from '@/server/protocol/change-request';
import { reviewBlocker } from '@/server/protocol/review-rules';
import type { SessionTree } from '@/server/protocol/session-tree';

export interface MergeVerdict {
  /** Why it cannot be merged now, or why the last attempt did not merge it. */
  reason?: string;
  mayTry: boolean;
  /** Whether a person may merge it in spite of the reason. */
  mayOverride: boolean;
}

/** For a request that is not settled, of which a person is looking at the commit `head`. */
export function mergeVerdict(tree: SessionTree, request: ChangeRequest, head: string): MergeVerdict {
  if (request.queued) return { mayTry: false, mayOverride: false };
  const blocker = reviewBlocker(tree, request, { action: 'merge', head });
  if (blocker) {
    const mayOverride = !reviewBlocker(tree, request, { action: 'merge', head, override: true });
    return { reason: blocker, mayTry: false, mayOverride };
  }
  const check = request.check?.head === head ? request.check.status : undefined;
  const reasons = {
    failed:
      'The check failed on the merged result, so nothing was merged. Request changes, or merge again to rerun it.',
    could_not_run: 'The check could not run, so nothing was merged. Try again, or merge without it.',
  };
  const checkReason = check === 'failed' || check === 'could_not_run' ? reasons[check] : undefined;
  return { reason: request.problem ?? checkReason, mayTry: true, mayOverride: check === 'could_not_run' };
}
