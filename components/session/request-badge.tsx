'use client';

import {
  GitMerge,
  GitPullRequest,
  GitPullRequestClosed,
  GitPullRequestDraft,
  type LucideIcon,
} from 'lucide-react';
import Link from 'next/link';
import { Badge, type Tone } from '@/components/ui/badge';
import type { ChangeRequest, ChangeRequestState } from '@/server/protocol/change-request';
import { useStoreValue, useViewer } from './context';

const STATES: Record<ChangeRequestState, { tone: Tone; icon: LucideIcon }> = {
  working: { tone: 'neutral', icon: GitPullRequestDraft },
  open: { tone: 'success', icon: GitPullRequest },
  conflicted: { tone: 'danger', icon: GitPullRequest },
  blocked: { tone: 'warning', icon: GitPullRequestDraft },
  merged: { tone: 'primary', icon: GitMerge },
  closed: { tone: 'neutral', icon: GitPullRequestClosed },
};

export function RequestBadge({ state, className }: { state: ChangeRequestState; className?: string }) {
  const { tone, icon: Icon } = STATES[state];
  return (
    <Badge tone={tone} className={className}>
      <Icon />
      <span className="sr-only">change request</span>
      {state}
    </Badge>
  );
}

/** A change request's present state, leading to its review for those who can open that. */
export function RequestLink({ request }: { request: Pick<ChangeRequest, 'id' | 'state'> }) {
  const { member } = useViewer();
  const state = useStoreValue((store) => store.tree.changeRequests.get(request.id)?.state ?? request.state);
  if (!member) return <RequestBadge state={state} />;
  return (
    <Link href={`${member.sessionUrl}/changes/${request.id}`} className="inline-flex rounded">
      <RequestBadge state={state} className="hover:underline" />
    </Link>
  );
}

export function useLatestRequest(threadId: string): ChangeRequest | undefined {
  return useStoreValue((store) => store.changeRequests.findLast((request) => request.threadId === threadId));
}
