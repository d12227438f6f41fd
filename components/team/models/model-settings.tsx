'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Cpu, Plus } from 'lucide-react';
import { type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { Card, Section } from '@/components/ui/page';
import { EmptyState, QueryState } from '@/components/ui/states';
import { DEFAULT_ROLE, type ModelRole } from '@/server/protocol/model-settings';
import { ProviderCard } from './provider-card';
import { ProviderForm } from './provider-form';
import { RoleForm } from './role-form';
import { FormDialog, RowActions } from './row-actions';

type Settings = RouterOutputs['models']['settings'];

export function ModelSettings() {
  const query = useQuery(useTRPC().models.settings.queryOptions());
  return (
    <QueryState query={query}>
      {(settings) => (
        <>
          <Providers {...settings} />
          {settings.providers.length > 0 && <Roles {...settings} />}
        </>
      )}
    </QueryState>
  );
}

function Providers({ providers }: Settings) {
  const add = (
    <FormDialog
      title="Add a provider"
      form={(close) => <ProviderForm submitLabel="Save" onSaved={close} />}
      trigger={
        <Button variant="primary">
          <Plus />
          Add provider
        </Button>
      }
    />
  );
  return (
    <Section
      title="Providers"
      description="Where your agents' models run. Prices are US dollars a million tokens."
      actions={add}
    >
      {providers.length === 0 && (
        <EmptyState
          icon={Cpu}
          title="No provider yet"
          description="Connect Anthropic, Google or any OpenAI-compatible server, hosted or local. Until then, only the demo runs."
          className="rounded-lg border"
        />
      )}
      {providers.map((provider) => (
        <ProviderCard key={provider.id} provider={provider} />
      ))}
    </Section>
  );
}

function Roles({ providers, roles }: Settings) {
  const hasDefault = roles.some(({ name }) => name === DEFAULT_ROLE);
  const blank = { name: hasDefault ? '' : DEFAULT_ROLE, models: [] };
  const add = (
    <FormDialog
      title="Add a role"
      form={(close) => <RoleForm role={blank} providers={providers} onSaved={close} />}
      trigger={
        <Button>
          <Plus />
          Add role
        </Button>
      }
    />
  );
  return (
    <Section
      title="Roles"
      description="A profile asks for a role, so you can change its model in one place."
      actions={add}
    >
      {!hasDefault && (
        <Callout tone="warning" title="There is no default role">
          Add a role named {DEFAULT_ROLE}. The built-in profiles cannot run without it.
        </Callout>
      )}
      {roles.length > 0 && (
        <Card>
          <ul aria-label="Roles" className="divide-y">
            {roles.map((role) => (
              <RoleRow key={role.name} role={role} providers={providers} />
            ))}
          </ul>
        </Card>
      )}
    </Section>
  );
}

function RoleRow({ role, providers }: { role: ModelRole; providers: Settings['providers'] }) {
  const { name, models, effort } = role;
  const remove = useMutation(useTRPC().models.removeRole.mutationOptions(useRefresh()));
  return (
    <li className="flex items-center gap-3 py-2 pr-2 pl-3">
      <div className="wrap-anywhere min-w-0 flex-1">
        <p className="flex items-center gap-2 font-medium">
          {name}
          {effort && <Badge>Effort: {effort}</Badge>}
        </p>
        <p className="font-mono text-muted-foreground text-xs">
          {models.map(({ model }) => model).join(', then ')}
        </p>
      </div>
      <RowActions
        name={`the role ${name}`}
        warning={
          name === DEFAULT_ROLE
            ? 'Agents that rely on it stop until you add it again.'
            : 'Profiles that ask for it will use the default role.'
        }
        onRemove={() => remove.mutateAsync({ name })}
        form={(close) => <RoleForm role={role} providers={providers} onSaved={close} />}
      />
    </li>
  );
}
