'use client';

import { useState } from 'react';
import { useTeam } from '@/components/api/use-team';
import { useCommands } from '@/components/shell/commands';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Card } from '@/components/ui/page';
import { Th } from '@/components/ui/table';
import { useFilterChoices } from './filter-bar';
import { VIEW_LABELS } from './filters';
import { ACTIONS, type Action, ActionDialog } from './session-actions';
import { COLUMNS, SessionRow } from './session-row';
import type { Group } from './use-session-groups';

interface Props {
  groups: Group[];
  focusedId(): string | undefined;
}

export function SessionTable({ groups, focusedId }: Props) {
  const canRun = useTeam().can('sessions:run');
  const [action, setAction] = useState<Action>();
  useCommands(
    ACTIONS.map(({ name, label, shortcut, isFor }) => ({
      group: 'Sessions',
      label: `${label} the session`,
      shortcut,
      isShortcutOnly: true,
      disabled: !canRun,
      run() {
        const focused = focusedId();
        const session = groups.flatMap(({ sessions }) => sessions).find(({ id }) => id === focused);
        if (session && isFor(session)) setAction({ name, session });
      },
    })),
  );
  return (
    <div className="@container space-y-3">
      {groups.map((group) => (
        <GroupTable key={group.view} group={group} onAction={setAction} />
      ))}
      {action && <ActionDialog action={action} onClose={() => setAction(undefined)} />}
    </div>
  );
}

function GroupTable({ group, onAction }: { group: Group; onAction(action: Action): void }) {
  const { view, sessions, query } = group;
  const { projects } = useFilterChoices();
  const heading = (column: keyof typeof COLUMNS) =>
    cn(COLUMNS[column], sessions.length === 0 && 'text-[0px]');
  return (
    <Card className="overflow-hidden">
      <table aria-label={VIEW_LABELS[view]} className="w-full table-fixed text-left">
        <thead>
          <tr>
            <Th className="h-9 text-sm">
              <h2 className="mr-2 inline font-semibold text-foreground">{VIEW_LABELS[view]}</h2>
              <span className="font-normal tabular-nums">
                {sessions.length}
                {query.hasNextPage && '+'}
              </span>
            </Th>
            <Th className={heading('profile')}>Profile</Th>
            <Th numeric className={heading('tokens')}>
              Tokens
            </Th>
            <Th numeric className={heading('cost')}>
              Cost
            </Th>
            <Th numeric className={heading('started')}>
              Started
            </Th>
            <Th className="w-10">
              <span className="sr-only">Actions</span>
            </Th>
          </tr>
        </thead>
        <tbody>
          {sessions.map((session) => (
            <SessionRow
              key={session.id}
              session={session}
              projectName={projects.find(({ id }) => id === session.projectId)?.name}
              onAction={onAction}
            />
          ))}
        </tbody>
      </table>
      {query.hasNextPage && (
        <Button
          variant="ghost"
          className="h-9 w-full rounded-none border-t -outline-offset-2"
          loading={query.isFetchingNextPage}
          onClick={() => query.fetchNextPage()}
        >
          Show more
        </Button>
      )}
    </Card>
  );
}
