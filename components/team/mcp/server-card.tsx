'use client';

import { useMutation } from '@tanstack/react-query';
import { type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { RowActions } from '@/components/team/models/row-actions';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { FormError } from '@/components/ui/form';
import { formatCount } from '@/components/ui/format';
import { Card } from '@/components/ui/page';
import { Switch } from '@/components/ui/toggle';
import { ServerForm, type StoredServer } from './server-form';

export function ServerCard({ server }: { server: StoredServer }) {
  const { name } = server;
  const { mcp } = useTRPC();
  const refresh = useRefresh(mcp.pathFilter());
  const test = useMutation(mcp.test.mutationOptions({ meta: { inlineError: true } }));
  const setEnabled = useMutation(mcp.setEnabled.mutationOptions(refresh));
  const remove = useMutation(mcp.remove.mutationOptions(refresh));
  return (
    <Card>
      <div className="flex flex-wrap items-center justify-end gap-x-3 gap-y-1 py-2.5 pr-2 pl-3">
        <div className="min-w-0 flex-1 basis-56">
          <div className="flex items-center gap-2">
            <h3 className="truncate font-medium">{name}</h3>
            {server.kind === 'stdio' && <Badge>Command</Badge>}
            {server.hasSecrets && <Badge>Secrets stored</Badge>}
            {!server.enabled && <Badge tone="warning">Disabled</Badge>}
          </div>
          <p className="truncate font-mono text-muted-foreground text-xs">
            {server.kind === 'http' ? server.url : server.command || 'A command that the operator set'}
          </p>
        </div>
        <Button
          size="sm"
          aria-label={`Test ${name}`}
          loading={test.isPending}
          onClick={() => test.mutate({ name })}
        >
          Test
        </Button>
        <Switch
          aria-label={`Enable ${name}`}
          checked={server.enabled}
          onCheckedChange={(enabled) => setEnabled.mutate({ name, enabled })}
        />
        <RowActions
          name={name}
          warning="Its secrets are deleted, and profiles that name it run without its tools."
          onRemove={() => remove.mutateAsync({ name })}
          form={(close) => (
            <ServerForm
              stored={server}
              onSaved={() => {
                test.reset();
                close();
              }}
            />
          )}
        />
      </div>
      {test.error && (
        <div className="border-t p-3">
          <FormError error={test.error} />
        </div>
      )}
      {test.data && <ToolList tools={test.data} />}
    </Card>
  );
}

function ToolList({ tools }: { tools: RouterOutputs['mcp']['test'] }) {
  return (
    <div className="space-y-2 border-t px-3 py-2.5 text-xs">
      <p role="status" className="font-medium text-success">
        Connected. It offers {formatCount(tools.length, 'tool')}.
      </p>
      <dl className="grid gap-x-4 gap-y-1 sm:grid-cols-[fit-content(40%)_minmax(0,1fr)]">
        {tools.map(({ name, description }) => (
          <div key={name} className="contents">
            <dt className="wrap-anywhere font-mono">{name}</dt>
            <dd className="wrap-anywhere line-clamp-2 text-muted-foreground">{description}</dd>
          </div>
        ))}
      </dl>
    </div>
  );
}
