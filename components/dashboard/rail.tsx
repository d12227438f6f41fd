'use client';

import { useQuery } from '@tanstack/react-query';
import { GitPullRequest } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { MonthUsage } from '@/components/spend/monthly-budget';
import { describeAction } from '@/components/team/audit-text';
import { cn } from '@/components/ui/cn';
import { formatCount } from '@/components/ui/format';
import { RelativeTime } from '@/components/ui/relative-time';
import { Skeleton } from '@/components/ui/skeleton';
import { titleOf } from './session-title';
import { useLiveRefresh } from './use-live-refresh';

const SHOWN = 5;

/** What goes on beside the sessions. */
export function Rail() {
  const team = useTeam();
  return (
    <aside aria-label="Overview" className="grid content-start gap-7 sm:max-xl:grid-cols-3">
      <Panel title="This month" link={{ label: 'Spend', path: '/spend' }}>
        <MonthUsage />
      </Panel>
      <Panel title="Open change requests" link={{ label: 'Inbox', path: '/inbox' }}>
        <OpenRequests />
      </Panel>
      {team.can('audit:read') && (
        <Panel title="Recent activity" link={{ label: 'Audit log', path: '/settings/audit' }}>
          <Activity />
        </Panel>
      )}
    </aside>
  );
}

interface PanelProps {
  title: string;
  link: { label: string; path: string };
  children: ReactNode;
}

function Panel({ title, link, children }: PanelProps) {
  return (
    <section aria-label={title} className="min-w-0 space-y-2">
      <div className="flex h-8 items-center justify-between gap-2 border-b">
        <h2 className="font-semibold">{title}</h2>
        <Link href={useTeam().href(link.path)} className="rounded py-1 text-primary text-xs hover:underline">
          {link.label}
        </Link>
      </div>
      {children}
    </section>
  );
}

function OpenRequests() {
  const team = useTeam();
  const { inbox } = useTRPC().dashboard;
  const { data: requests } = useQuery(inbox.reviews.queryOptions({ limit: SHOWN }));
  const total = useQuery(inbox.summary.queryOptions()).data?.reviews ?? 0;
  useLiveRefresh(inbox.reviews.pathFilter());
  if (!requests) return <Skeleton />;
  if (requests.length === 0) return <p className="text-muted-foreground">Nothing to review.</p>;
  return (
    <ul className="-mx-2">
      {requests.map(({ id, state, files, targetBranch, session }) => (
        <li key={id}>
          <Link
            href={team.href(`/sessions/${session.id}/changes/${id}`)}
            prefetch={false}
            className="flex gap-2 rounded-md px-2 py-1.5 hover:bg-muted"
          >
            <GitPullRequest
              className={cn('mt-0.5', state === 'conflicted' ? 'text-danger' : 'text-success')}
            />
            <span className="min-w-0 *:block *:truncate">
              <span className="font-medium">{titleOf(session)}</span>
              <span className="text-muted-foreground text-xs">
                {formatCount(files, 'file')} {state === 'conflicted' ? 'in conflict with' : 'into'}{' '}
                {targetBranch}
              </span>
            </span>
          </Link>
        </li>
      ))}
      {total > SHOWN && <li className="py-1 pl-8 text-muted-foreground text-xs">and {total - SHOWN} more</li>}
    </ul>
  );
}

function Activity() {
  const { auditLog } = useTRPC().team;
  const { data } = useQuery(auditLog.queryOptions({ limit: SHOWN }));
  useLiveRefresh(auditLog.pathFilter());
  if (!data) return <Skeleton />;
  return (
    <ol className="space-y-2.5">
      {data.entries.map(({ position, action, actorName, createdAt }) => (
        <li key={position} className="*:truncate">
          <p>{describeAction(action)}</p>
          <p className="text-muted-foreground text-xs">
            {actorName} · <RelativeTime at={createdAt} />
          </p>
        </li>
      ))}
    </ol>
  );
}
