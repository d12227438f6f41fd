'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactElement, useState } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { useLiveRefresh } from '@/components/dashboard/use-live-refresh';
import { describeBudget } from '@/components/session/model/budget-text';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Dialog, DialogSubmit } from '@/components/ui/dialog';
import { Form, FormError } from '@/components/ui/form';
import { formatCost, formatCount } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import { Card } from '@/components/ui/page';
import { Skeleton } from '@/components/ui/skeleton';
import { BUDGET_WARNING_SHARE } from '@/server/protocol/budget';
import { BudgetFields, readBudget } from './budget-fields';
import { MEASURES } from './measures';

const REFRESH_MS = 30_000;

function useStanding() {
  return useQuery(useTRPC().dashboard.budget.queryOptions()).data;
}

const percent = (share: number) => `${Math.floor(share * 100)}%`;

/** Says when the month's budget runs low or holds work, and offers the way on. It keeps the standing fresh. */
export function BudgetNotice() {
  const team = useTeam();
  const { dashboard } = useTRPC();
  const { share, pausedSessions } = useStanding() ?? { share: 0, pausedSessions: 0 };
  const resume = useMutation(dashboard.resumePaused.mutationOptions(useRefresh(dashboard.pathFilter())));
  useLiveRefresh(dashboard.budget.pathFilter(), { everyMs: REFRESH_MS });

  const canRaise = team.can('budgets:manage');
  const raise = canRaise && <BudgetDialog trigger={<Button size="sm">Raise the budget</Button>} />;
  const paused = `${formatCount(pausedSessions, 'session is', 'sessions are')} paused`;
  if (share >= 1) {
    return (
      <Callout tone="danger" title="This month's budget is spent" action={raise}>
        {pausedSessions > 0 ? `${paused}, and nothing is lost. ` : 'No model is called. '}
        Work goes on when {canRaise ? 'you raise' : 'an admin raises'} the budget.
      </Callout>
    );
  }
  const resumeButton = team.can('sessions:run') && (
    <Button size="sm" loading={resume.isPending} onClick={() => resume.mutate()}>
      Resume paused sessions
    </Button>
  );
  return (
    <>
      {share >= BUDGET_WARNING_SHARE && (
        <Callout tone="warning" title={`${percent(share)} of this month's budget is used`} action={raise}>
          Work pauses when it is spent.
        </Callout>
      )}
      {pausedSessions > 0 && (
        <Callout tone="warning" title={`${paused} by a budget`} action={resumeButton}>
          This month's budget has room. A budget in money also needs the price of each model.
        </Callout>
      )}
    </>
  );
}

export function MonthUsage() {
  const standing = useStanding();
  if (!standing) return <Skeleton className="h-11" />;
  const { budget, usage, share } = standing;
  return (
    <div className="space-y-1.5 tabular-nums">
      <p className="flex flex-wrap items-baseline justify-between gap-x-3">
        <span className="font-semibold text-lg">{MEASURES.tokens.describe(usage)}</span>
        <span className="text-muted-foreground">Cost: {formatCost(usage)}</span>
      </p>
      {budget && <Meter label="Monthly budget used" value={share} max={1} />}
      <p className="text-muted-foreground text-xs">
        {budget ? describeBudget(budget, `${percent(share)} of `) : 'No monthly budget is set'}
      </p>
    </div>
  );
}

export function BudgetCard() {
  const canManage = useTeam().can('budgets:manage');
  const label = useStanding()?.budget ? 'Change the budget' : 'Set a budget';
  return (
    <Card className="grid items-center gap-x-10 gap-y-3 p-4 md:grid-cols-[1fr_1fr_auto]">
      <div>
        <h2 className="font-semibold">Monthly budget</h2>
        <p className="text-muted-foreground">
          For the whole team, by calendar month.{!canManage && ' Admins set it.'}
        </p>
      </div>
      <MonthUsage />
      {canManage && <BudgetDialog trigger={<Button>{label}</Button>} />}
    </Card>
  );
}

function BudgetDialog({ trigger }: { trigger: ReactElement }) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <Dialog
      title="Monthly budget"
      description={`The dashboard warns from ${percent(BUDGET_WARNING_SHARE)}. At the limit, work pauses until you raise it.`}
      trigger={trigger}
      open={isOpen}
      onOpenChange={setIsOpen}
    >
      <BudgetForm onSaved={() => setIsOpen(false)} />
    </Dialog>
  );
}

function BudgetForm({ onSaved }: { onSaved(): void }) {
  const { dashboard } = useTRPC();
  const standing = useStanding();
  const save = useMutation(
    dashboard.setBudget.mutationOptions({
      ...useRefresh(dashboard.pathFilter()),
      meta: { inlineError: true },
    }),
  );
  if (!standing) return <Skeleton className="h-32" />;
  const { budget, usage } = standing;
  return (
    <Form onSubmit={(field) => save.mutate(readBudget(field), { onSuccess: onSaved })}>
      <BudgetFields budget={budget} labels={{ tokens: 'Tokens', cost: 'US dollars' }} />
      <p className="text-muted-foreground text-xs">
        So far this month: {MEASURES.tokens.describe(usage)}, cost {formatCost(usage).toLowerCase()}. Leave
        both empty for no budget.
      </p>
      <FormError error={save.error} />
      <DialogSubmit loading={save.isPending}>Save the budget</DialogSubmit>
    </Form>
  );
}
