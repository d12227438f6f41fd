'use client';

import { useMutation } from '@tanstack/react-query';
import { GitMerge } from 'lucide-react';
import { useTRPC } from '@/components/api/trpc';
import { useStoreValue } from '@/components/session/context';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { formatCount } from '@/components/ui/format';
import { type ChangeRequest, isSettled, type ReviewAction } from '@/server/protocol/change-request';
import { reviewBlocker } from '@/server/protocol/review-rules';
import { writtenComments } from './comments';
import { useDraft } from './draft';
import { shortId } from './git-names';
import type { MergeVerdict } from './merge-verdict';
import { useSessionFrame } from './session-frame';
import type { Standing } from './use-standing';

interface Props {
  request: ChangeRequest;
  /** The commit on show, which is the only one that may be merged. */
  head: string;
  verdict: MergeVerdict;
  standing?: Standing;
}

export function ReviewActions({ request, head, verdict, standing }: Props) {
  const { session } = useSessionFrame();
  const review = useMutation(useTRPC().changeRequest.review.mutationOptions());
  const unsent = writtenComments(useDraft().comments).length;
  const other = request.state === 'closed' ? 'reopen' : 'close';
  const otherBlocker = useStoreValue(({ tree }) => reviewBlocker(tree, request, { action: other }));
  if (request.state === 'merged') return null;

  const input = (action: ReviewAction) => ({ sessionId: session.id, requestId: request.id, head, action });
  const underWay = request.queued?.action ?? (review.isPending ? review.variables.action : undefined);
  const rules = standing?.project.rules;
  const isGated = rules?.check && (request.targetThreadId === null || rules.checkGatesChildren);
  const staysHere = request.targetThreadId === null && standing?.project.source.type !== 'empty';
  const consequences = [
    `This merges ${shortId(head)} into ${request.targetBranch}${isGated ? ', if the check passes on the result' : ''}.`,
    staysHere && "Only Deputree's copy of the repository changes.",
    unsent > 0 && `You have ${formatCount(unsent, 'comment')} that the agent has not seen.`,
  ];

  return (
    <>
      <Button
        title={otherBlocker}
        disabled={!!otherBlocker || !!underWay}
        loading={underWay === other}
        onClick={() => review.mutate(input(other))}
      >
        {other === 'close' ? 'Close' : 'Reopen'}
      </Button>
      {!isSettled(request) && verdict.mayOverride && (
        <ConfirmDialog
          danger
          trigger={<Button>Merge anyway</Button>}
          title="Merge anyway?"
          description={`${verdict.reason} Your override goes into the audit log.`}
          confirmLabel="Merge anyway"
          onConfirm={() => review.mutateAsync({ ...input('merge'), override: true })}
        />
      )}
      {!isSettled(request) && (
        <ConfirmDialog
          trigger={
            <Button variant="primary" disabled={!verdict.mayTry} loading={underWay === 'merge'}>
              <GitMerge />
              Merge
            </Button>
          }
          title="Merge this request?"
          description={<span className="wrap-anywhere">{consequences.filter(Boolean).join(' ')}</span>}
          confirmLabel="Merge"
          onConfirm={() => review.mutateAsync(input('merge'))}
        />
      )}
    </>
  );
}
