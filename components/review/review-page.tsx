'use client';

import { GitPullRequest, SearchX } from 'lucide-react';
import Link from 'next/link';
import { useState } from 'react';
import { useStoreValue } from '@/components/session/context';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/states';
import { type ChangeRequest, isSettled } from '@/server/protocol/change-request';
import { DraftProvider } from './draft';
import { RequestReview } from './request-review';
import { useSessionFrame } from './session-frame';

/** With no request named, it opens the one that most needs a person, and stays on it. */
export function ReviewPage({ requestId }: { requestId?: string }) {
  const { session, sessionUrl } = useSessionFrame();
  const requests = useStoreValue((store) => store.changeRequests);
  const [firstChoice, setFirstChoice] = useState<string>();
  const request = requests.find(({ id }) => id === (requestId ?? firstChoice));
  if (!requestId && !firstChoice && requests.length > 0) setFirstChoice(mostPressing(requests)?.id);

  if (request) {
    return (
      <DraftProvider key={request.id} requestId={request.id}>
        <RequestReview request={request} />
      </DraftProvider>
    );
  }
  const link = (path: string, label: string) => (
    <Button asChild>
      <Link href={`${sessionUrl}/${path}`}>{label}</Link>
    </Button>
  );
  if (requestId)
    return (
      <EmptyState
        icon={SearchX}
        title="This session has no such request"
        action={link('changes', 'See its changes')}
        className="h-full"
      />
    );
  return (
    <EmptyState
      icon={GitPullRequest}
      title="No changes to review"
      description={
        session.projectId
          ? 'When an agent ends a turn in which it changed files, its change request shows up here.'
          : 'This session does not run on a project, so it has files but no branches.'
      }
      action={link('files', 'Browse the files')}
      className="h-full"
    />
  );
}

function mostPressing(requests: ChangeRequest[]): ChangeRequest | undefined {
  const urgency = (request: ChangeRequest) => (isSettled(request) ? 0 : 2) + (request.targetThreadId ? 0 : 1);
  return requests.toSorted((a, b) => urgency(a) - urgency(b)).at(-1);
}
