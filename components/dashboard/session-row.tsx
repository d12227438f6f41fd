'use client';

import { GitPullRequest } from 'lucide-react';
import Link from 'next/link';
import { useTeam } from '@/components/api/use-team';
import { Badge } from '@/components/ui/badge';
import { cn } from '@/components/ui/cn';
import { formatCost, formatCount, formatTokens } from '@/components/ui/format';
import { RelativeTime } from '@/components/ui/relative-time';
import { StatusIcon } from '@/components/ui/status-icon';
import { Td } from '@/components/ui/table';
import { totalTokens } from '@/server/protocol/usage';
import { type Action, RowMenu } from './session-actions';
import { titleOf } from './session-title';
import type { ListedSession } from './use-session-groups';

/** Columns give way as the table narrows, so that the title keeps its room. */
export const COLUMNS = {
  profile: 'w-41 @max-3xl:hidden',
  tokens: 'w-17 @max-xl:hidden',
  cost: 'w-21 @max-xl:hidden',
  started: 'w-25 @max-xl:hidden',
};

const HOLDS: Record<string, string> = { budget_reached: 'Budget', retries_exhausted: 'Failed' };

interface Props {
  session: ListedSession;
  projectName?: string;
  onAction(action: Action): void;
}

export function SessionRow({ session, projectName, onAction }: Props) {
  const { id, status, profileName, creatorName, usage, createdAt, isDemo } = session;
  const url = useTeam().href(`/sessions/${id}`);
  const tokens = formatTokens(totalTokens(usage));
  return (
    <tr
      data-row={id}
      className="relative border-t text-muted-foreground -outline-offset-2 outline-primary hover:bg-muted/50 has-[[data-title]:focus-visible]:outline-2"
    >
      <Td className="pr-0">
        <div className="flex items-center gap-2.5">
          <StatusIcon status={status} />
          <div className="min-w-0 flex-1 py-0.5">
            <Link
              data-title
              href={url}
              prefetch={false}
              title={titleOf(session)}
              className="block truncate font-medium text-foreground outline-none after:absolute after:inset-0"
            >
              {titleOf(session)}
            </Link>
            <p className="truncate text-xs">
              {[creatorName, isDemo ? 'Scripted demo' : projectName].filter(Boolean).join(' · ')}
              <span className="@xl:hidden">
                {' · '}
                {tokens} tokens · <RelativeTime at={createdAt} />
              </span>
            </p>
          </div>
          <Needs session={session} url={url} />
        </div>
      </Td>
      <Td className={cn(COLUMNS.profile, 'truncate')}>{profileName}</Td>
      <Td numeric className={COLUMNS.tokens}>
        {tokens}
      </Td>
      <Td numeric className={COLUMNS.cost}>
        {totalTokens(usage) > 0 || usage.unpricedCalls > 0 ? formatCost(usage) : '–'}
      </Td>
      <Td numeric className={COLUMNS.started}>
        <RelativeTime at={createdAt} />
      </Td>
      <Td className="px-1.5">
        <RowMenu session={session} onAction={onAction} />
      </Td>
    </tr>
  );
}

/** The most pressing thing that the session wants of a person. */
function Needs({
  session: { asks, status, stopReason, review },
  url,
}: {
  session: ListedSession;
  url: string;
}) {
  const approvals = asks.filter((kind) => kind === 'approval').length;
  if (approvals > 0) {
    return <Badge tone="warning">{approvals === 1 ? 'Approval' : formatCount(approvals, 'approval')}</Badge>;
  }
  if (asks.includes('question')) return <Badge tone="warning">Question</Badge>;
  if (asks.includes('client')) return <Badge>Waiting for API client</Badge>;
  if (status === 'held') return <Badge tone="danger">{HOLDS[stopReason ?? ''] ?? 'Paused'}</Badge>;
  if (!review) return null;
  const isConflicted = review.state === 'conflicted';
  return (
    <Link href={`${url}/changes/${review.id}`} prefetch={false} className="relative flex rounded py-0.5">
      <Badge tone={isConflicted ? 'danger' : 'success'} className="hover:underline">
        <GitPullRequest />
        {isConflicted ? 'Conflict' : 'Review'}
      </Badge>
    </Link>
  );
}
