'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Dialog } from '@/components/ui/dialog';
import { Card, Section } from '@/components/ui/page';
import { QueryState } from '@/components/ui/states';
import { type Environment, EnvironmentForm, REACHES } from './environment-form';

const SHOWN_NAMES = 6;

export function EnvironmentSettings() {
  // The form starts from it, and the inbox may have added a host since an earlier visit.
  const query = useQuery(useTRPC().environment.list.queryOptions(undefined, { gcTime: 0 }));
  const trigger = (
    <Button variant="primary">
      <Plus />
      New environment
    </Button>
  );
  return (
    <Section
      title="Environments"
      description="What a sandbox gets: its network, a set-up command, variables and secrets."
      actions={<EnvironmentDialog trigger={trigger} />}
    >
      <QueryState query={query}>
        {(environments) => (
          <ul aria-label="Environments" className="space-y-3">
            {environments.map((environment) => (
              <li key={environment.id}>
                <EnvironmentCard environment={environment} />
              </li>
            ))}
          </ul>
        )}
      </QueryState>
    </Section>
  );
}

function EnvironmentDialog({ environment, trigger }: { environment?: Environment; trigger: ReactElement }) {
  const [isOpen, setIsOpen] = useState(false);
  const title = environment ? `Edit ${environment.name}` : 'New environment';
  return (
    <Dialog size="lg" title={title} trigger={trigger} open={isOpen} onOpenChange={setIsOpen}>
      <EnvironmentForm environment={environment} onSaved={() => setIsOpen(false)} />
    </Dialog>
  );
}

function EnvironmentCard({ environment }: { environment: Environment }) {
  const { id, name, isDefault, network, setUp, variables, secrets, projects } = environment;
  const remove = useMutation(useTRPC().environment.delete.mutationOptions(useRefresh()));
  const names = (entries: { name: string }[]) => <Code>{shortList(entries.map((entry) => entry.name))}</Code>;
  return (
    <Card className="space-y-3 p-4">
      <div className="flex items-center gap-2">
        <h3 className="truncate font-medium">{name}</h3>
        {isDefault && <Badge>Used unless another is named</Badge>}
        <span className="flex-1" />
        {!isDefault && (
          <ConfirmDialog
            danger
            trigger={
              <Button size="sm" variant="ghost" aria-label={`Delete ${name}`}>
                Delete
              </Button>
            }
            title={`Delete ${name}?`}
            description="Sessions that name it are left with no network, variables or secrets."
            confirmLabel="Delete"
            onConfirm={() => remove.mutateAsync({ environmentId: id })}
          />
        )}
        <EnvironmentDialog
          environment={environment}
          trigger={
            <Button size="sm" aria-label={`Edit ${name}`}>
              Edit
            </Button>
          }
        />
      </div>
      <dl className="grid grid-cols-[5rem_minmax(0,1fr)] items-baseline gap-x-3 gap-y-1">
        <Fact label="Network">
          {network.reach !== 'hosts' && REACHES[network.reach].label}
          {network.reach === 'hosts' &&
            (network.hosts.length > 0 ? (
              <Code>{shortList(network.hosts)}</Code>
            ) : (
              'No hosts yet. Those that agents ask for show in the inbox.'
            ))}
        </Fact>
        {setUp && (
          <Fact label="Set-up">
            <Code>{setUp}</Code>
          </Fact>
        )}
        {variables.length > 0 && <Fact label="Variables">{names(variables)}</Fact>}
        {secrets.length > 0 && <Fact label="Secrets">{names(secrets)}</Fact>}
        {projects.length > 0 && <Fact label="Projects">{shortList(projects)}</Fact>}
      </dl>
    </Card>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }) {
  return (
    <>
      <dt className="text-muted-foreground">{label}</dt>
      <dd className="wrap-anywhere">{children}</dd>
    </>
  );
}

function Code({ children }: { children: string }) {
  return <code className="line-clamp-3 whitespace-pre-wrap text-xs">{children}</code>;
}

function shortList(names: string[]): string {
  const more = names.length - SHOWN_NAMES;
  return names.slice(0, SHOWN_NAMES).join(', ') + (more > 0 ? ` and ${more} more` : '');
}
