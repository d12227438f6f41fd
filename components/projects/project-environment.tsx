'use client';

import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { FormError } from '@/components/ui/form';
import { Select } from '@/components/ui/input';
import { Card, Section } from '@/components/ui/page';
import { QueryState } from '@/components/ui/states';
import type { Project } from './source-label';
import { useUpdateProject } from './use-update-project';

export function ProjectEnvironment({ project }: { project: Project }) {
  const team = useTeam();
  const query = useQuery(useTRPC().environment.names.queryOptions());
  const update = useUpdateProject('Environment saved');
  const chosen = update.isPending ? update.variables.environmentId : project.environmentId;
  return (
    <Section
      title="Environment"
      description="The network, set-up command and variables of its sessions and checks."
    >
      <Card className="space-y-4 p-4">
        <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
          <QueryState query={query} loading={<div className="h-8" />}>
            {(environments) => (
              <Select
                aria-label="Environment"
                className="w-full max-w-sm"
                disabled={!team.can('projects:manage')}
                value={chosen ?? ''}
                onChange={({ target }) =>
                  update.mutate({ projectId: project.id, environmentId: target.value || null })
                }
              >
                {environments.map(({ id, name, isDefault }) => (
                  <option key={id} value={isDefault ? '' : id}>
                    {name}
                  </option>
                ))}
              </Select>
            )}
          </QueryState>
          {team.can('environments:manage') && (
            <Link href={team.href('/settings/environments')} className="link">
              Manage environments
            </Link>
          )}
        </div>
        <FormError error={update.error} />
      </Card>
    </Section>
  );
}
