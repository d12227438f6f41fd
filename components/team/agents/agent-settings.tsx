'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Cable, Plus } from 'lucide-react';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { FormDialog, RowActions } from '@/components/team/models/row-actions';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { formatCount } from '@/components/ui/format';
import { Card, Section } from '@/components/ui/page';
import { EmptyState, QueryState } from '@/components/ui/states';
import { Switch } from '@/components/ui/toggle';
import type { StoredConnection } from './connection-fields';
import { ConnectionForm } from './connection-form';

export function AgentSettings() {
  const { acp } = useTRPC();
  const { isOperator } = useTeam().user;
  const connections = useQuery(acp.list.queryOptions());
  const problem = useQuery(acp.problem.queryOptions()).data;
  const add = (
    <FormDialog
      title="New ACP connection"
      form={(close) => <ConnectionForm onSaved={close} />}
      trigger={
        <Button variant="primary">
          <Plus />
          New connection
        </Button>
      }
    />
  );
  return (
    <Section
      title="External agents"
      description="Agents that speak the Agent Client Protocol (ACP). An external profile puts one on a crew."
      actions={isOperator && add}
    >
      {problem && (
        <Callout tone="warning" title="No external agent can run here">
          {problem}
        </Callout>
      )}
      <QueryState query={connections}>
        {(rows) =>
          rows.length === 0 ? (
            <EmptyState
              icon={Cable}
              title="No connections"
              description={
                isOperator
                  ? 'Install an agent such as Qwen Code on this server, and add the command that starts it.'
                  : 'Only the operator of this installation can add one.'
              }
              className="rounded-lg border"
            />
          ) : (
            <Card>
              <ul className="divide-y">
                {rows.map((row) => (
                  <ConnectionRow key={row.name} connection={row} />
                ))}
              </ul>
            </Card>
          )
        }
      </QueryState>
    </Section>
  );
}

function ConnectionRow({ connection }: { connection: StoredConnection }) {
  const { name, disabled, setup } = connection;
  const { acp } = useTRPC();
  const refresh = useRefresh();
  const setDisabled = useMutation(acp.setDisabled.mutationOptions(refresh));
  const remove = useMutation(acp.remove.mutationOptions(refresh));
  return (
    <li className="flex items-center gap-3 py-2.5 pr-2 pl-3">
      <div className="min-w-0 flex-1">
        <div className="flex items-center gap-2">
          <h3 className="truncate font-medium">{name}</h3>
          {disabled && <Badge tone="warning">Disabled</Badge>}
          {setup && setup.secretNames.length > 0 && (
            <Badge>{formatCount(setup.secretNames.length, 'secret')}</Badge>
          )}
        </div>
        {setup && <p className="truncate font-mono text-muted-foreground text-xs">{setup.command}</p>}
        {setup && setup.hosts.length > 0 && (
          <p className="truncate text-muted-foreground text-xs">Reaches {setup.hosts.join(', ')}</p>
        )}
      </div>
      <Switch
        aria-label={`Enable ${name}`}
        checked={!disabled}
        onCheckedChange={(enabled) => setDisabled.mutate({ name, disabled: !enabled })}
      />
      {setup && (
        <RowActions
          name={name}
          warning="Its secrets are deleted. Profiles that use it are kept, and become unavailable."
          onRemove={() => remove.mutateAsync({ name })}
          form={(close) => <ConnectionForm stored={connection} onSaved={close} />}
        />
      )}
    </li>
  );
}
