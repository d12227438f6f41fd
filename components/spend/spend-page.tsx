'use client';

import { keepPreviousData, useMutation, useQuery } from '@tanstack/react-query';
import { ChartColumn, Download } from 'lucide-react';
import dynamic from 'next/dynamic';
import Link from 'next/link';
import { parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useMemo } from 'react';
import { type RouterOutputs, useTRPC, useTRPCClient } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { withFilters } from '@/components/dashboard/filters';
import { Button } from '@/components/ui/button';
import { formatCost, formatCount, formatTokens } from '@/components/ui/format';
import { Card, Page, PageHeader } from '@/components/ui/page';
import { saveFile } from '@/components/ui/save-file';
import { Skeleton } from '@/components/ui/skeleton';
import { EmptyState, QueryState } from '@/components/ui/states';
import { SegmentedControl } from '@/components/ui/tabs';
import { totalTokens, type Usage } from '@/server/protocol/usage';
import { formatCacheHits, MEASURES, type Measure } from './measures';
import { BudgetCard, BudgetNotice } from './monthly-budget';
import { Ranking } from './ranking';

const DayChart = dynamic(() => import('./day-chart'), {
  ssr: false,
  loading: () => <Skeleton className="h-full" />,
});

const REFRESH_MS = 30_000;

const PERIODS = [
  { value: '7d', label: '7 days' },
  { value: '30d', label: '30 days' },
  { value: '90d', label: '90 days' },
  { value: 'month', label: 'This month' },
] as const;
const UNITS = [
  { value: 'tokens', label: 'Tokens' },
  { value: 'cost', label: 'Cost' },
] as const;
const PARAMETERS = {
  period: parseAsStringLiteral(PERIODS.map(({ value }) => value)).withDefault('30d'),
  unit: parseAsStringLiteral(UNITS.map(({ value }) => value)).withDefault('tokens'),
};

export function SpendPage() {
  const client = useTRPCClient();
  const [{ period, unit }, choose] = useQueryStates(PARAMETERS);
  const query = useQuery(
    useTRPC().dashboard.spend.queryOptions(
      { period },
      { placeholderData: keepPreviousData, refetchInterval: REFRESH_MS },
    ),
  );
  const exporting = useMutation({
    async mutationFn() {
      const { filename, content } = await client.dashboard.spendCsv.query({ period });
      saveFile(new File([content], filename, { type: 'text/csv' }));
    },
  });
  return (
    <Page className="gap-4">
      <PageHeader
        title="Spend"
        description="Every agent's model calls, by day in UTC."
        actions={
          <Button loading={exporting.isPending} onClick={() => exporting.mutate()}>
            <Download />
            Export CSV
          </Button>
        }
      />
      <BudgetNotice />
      <BudgetCard />
      <div className="mt-2 flex flex-wrap justify-between gap-2">
        <SegmentedControl
          label="Period"
          options={PERIODS}
          value={period}
          onValueChange={(next) => choose({ period: next })}
        />
        <SegmentedControl
          label="Unit"
          options={UNITS}
          value={unit}
          onValueChange={(next) => choose({ unit: next })}
        />
      </div>
      <QueryState query={query} loading={<Skeleton className="h-96" />}>
        {(report) =>
          report.byModel.length > 0 ? (
            <Report report={report} measure={MEASURES[unit]} />
          ) : (
            <EmptyState
              icon={ChartColumn}
              title="Nothing was spent in this period"
              description="Tokens and cost appear here once a session calls a model."
              className="rounded-lg border py-20"
            />
          )
        }
      </QueryState>
    </Page>
  );
}

function Report({ report, measure }: { report: RouterOutputs['dashboard']['spend']; measure: Measure }) {
  const root = useTeam().href();
  const { since, total, byDay, byProfile, byModel } = report;
  const days = useMemo(
    () => byDay.map((sum) => ({ ...sum, href: withFilters(root, { day: sum.key }) })),
    [byDay, root],
  );
  const slices = (sums: typeof byModel, filter: 'profile' | 'model') =>
    sums.map((sum) => ({ ...sum, href: withFilters(root, { [filter]: sum.key, since }) }));
  return (
    <>
      <Totals usage={total} />
      <Card role="group" aria-label="By day" className="space-y-3 p-4">
        <div className="flex items-center gap-4">
          <h2 className="flex-1 font-semibold">By day</h2>
          {measure.cached(total) > 0 && (
            <p className="flex items-center gap-1.5 text-muted-foreground text-xs">
              <span className="size-2 rounded-xs bg-primary" />
              Not cached
              <span className="ml-2 size-2 rounded-xs bg-primary/40" />
              Read from cache
            </p>
          )}
        </div>
        <div className="h-56">
          {measure.amount(total) === 0 && total.unpricedCalls > 0 ? (
            <EmptyState
              icon={ChartColumn}
              title="The cost is unknown"
              description="The models that answered had no price set."
            />
          ) : (
            <DayChart days={days} measure={measure} />
          )}
        </div>
      </Card>
      <div className="grid items-start gap-4 md:grid-cols-2">
        <Ranking title="By profile" slices={slices(byProfile, 'profile')} measure={measure} />
        <Ranking title="By model" slices={slices(byModel, 'model')} measure={measure} />
      </div>
    </>
  );
}

function Totals({ usage }: { usage: Usage }) {
  const team = useTeam();
  const unpriced = (
    <>
      {formatCount(usage.unpricedCalls, 'call')} had no price.{' '}
      {team.can('models:manage') && (
        <Link href={team.href('/settings/models')} className="link">
          Set prices
        </Link>
      )}
    </>
  );
  const totals = [
    {
      label: 'Tokens',
      value: formatTokens(totalTokens(usage)),
      note: `${formatTokens(usage.input)} in, ${formatTokens(usage.output)} out`,
    },
    { label: 'Cost', value: formatCost(usage), note: usage.unpricedCalls > 0 ? unpriced : 'In US dollars' },
    {
      label: 'Cache hits',
      value: formatCacheHits(usage),
      note: `${formatTokens(usage.cacheRead)} of the input tokens`,
    },
  ];
  return (
    <Card>
      <dl className="grid max-sm:divide-y sm:grid-cols-3 sm:divide-x">
        {totals.map(({ label, value, note }) => (
          <div key={label} className="px-4 py-3">
            <dt className="text-muted-foreground">{label}</dt>
            <dd className="font-semibold text-2xl tabular-nums tracking-tight">{value}</dd>
            <dd className="text-muted-foreground text-xs">{note}</dd>
          </div>
        ))}
      </dl>
    </Card>
  );
}
