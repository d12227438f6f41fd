'use client';

import { useQuery } from '@tanstack/react-query';
import { Plus, SearchX } from 'lucide-react';
import Link from 'next/link';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { BudgetNotice } from '@/components/spend/monthly-budget';
import { Button } from '@/components/ui/button';
import { Page, PageHeader } from '@/components/ui/page';
import { SkeletonRows } from '@/components/ui/skeleton';
import { EmptyState, ErrorState } from '@/components/ui/states';
import { FilterBar } from './filter-bar';
import { useFilters } from './filters';
import { FirstRun } from './first-run';
import { Rail } from './rail';
import { SessionTable } from './session-table';
import { useAiming } from './use-aiming';
import { useLiveRefresh } from './use-live-refresh';
import { useRowKeys } from './use-row-keys';
import { useSessionGroups } from './use-session-groups';

const RUNNING_REFRESH_MS = 5000;

export function DashboardPage() {
  const team = useTeam();
  const { dashboard } = useTRPC();
  const state = useFilters();
  const groups = useSessionGroups(state);
  const { listProps, focusFirst, focusedId } = useRowKeys('Sessions', 'session');
  const sessions = groups.flatMap((group) => group.sessions);
  const hasNoMatch = sessions.length === 0 && groups.every(({ query }) => query.data);
  const mayBeNew = hasNoMatch && !state.isFiltered && groups.every(({ query }) => !query.isPlaceholderData);
  const archive = useQuery(dashboard.sessions.queryOptions({ view: 'archived' }, { enabled: mayBeNew }));

  const { isAiming, onPointerMove } = useAiming();
  const hasOpenMenu = () => Boolean(listProps.ref.current?.querySelector('[aria-expanded="true"]'));
  useLiveRefresh(dashboard.sessions.pathFilter(), {
    everyMs: sessions.some(({ status }) => status === 'running') ? RUNNING_REFRESH_MS : undefined,
    isHeld: () => isAiming() || hasOpenMenu(),
  });

  if (mayBeNew && archive.data?.sessions.length === 0) {
    return (
      <Page width="narrow">
        <PageHeader title="Sessions" description="Give a crew of agents a task, and follow it here." />
        <FirstRun />
      </Page>
    );
  }

  function list() {
    const failed = groups.find(({ query }) => query.error && !query.data)?.query;
    if (failed) {
      return <ErrorState error={failed.error} onRetry={() => groups.map(({ query }) => query.refetch())} />;
    }
    if (groups.every(({ query }) => !query.data) || (mayBeNew && archive.isPending)) return <SkeletonRows />;
    if (hasNoMatch && state.isFiltered) {
      return (
        <EmptyState
          icon={SearchX}
          title="No session matches"
          className="rounded-lg border"
          action={<Button onClick={() => state.setFilters(null)}>Clear the filters</Button>}
        />
      );
    }
    const shown = state.isFiltered ? groups.filter((group) => group.sessions.length > 0) : groups;
    return <SessionTable groups={shown} focusedId={focusedId} />;
  }

  const newSession = team.can('sessions:run') && (
    <Button variant="primary" asChild>
      <Link href={team.href('/sessions/new')} aria-label="New session">
        <Plus />
        <span>
          New<span className="max-sm:hidden"> session</span>
        </span>
      </Link>
    </Button>
  );
  return (
    <Page width="wide" className="gap-5">
      <PageHeader title="Sessions" actions={newSession} />
      <BudgetNotice />
      <div className="grid grid-cols-1 gap-7 xl:grid-cols-[minmax(0,1fr)_15rem]">
        <div className="space-y-3">
          <FilterBar {...state} onLeaveSearch={focusFirst} />
          <div {...listProps} onPointerMove={onPointerMove}>
            {list()}
          </div>
        </div>
        <Rail />
      </div>
    </Page>
  );
}
