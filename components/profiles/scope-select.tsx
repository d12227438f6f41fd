'use client';

import { useQuery } from '@tanstack/react-query';
import type { ComponentProps } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';

interface Props {
  projectId: string | undefined;
  onChange(projectId: string | undefined): void;
}

export function useProjects() {
  return useQuery(useTRPC().project.list.queryOptions()).data ?? [];
}

export function ProjectSelect({
  projectId,
  onChange,
  noProject,
  ...props
}: Props & { noProject: string } & Omit<ComponentProps<typeof Select>, 'onChange'>) {
  return (
    <Select
      value={projectId ?? ''}
      onChange={(event) => onChange(event.target.value || undefined)}
      {...props}
    >
      <option value="">{noProject}</option>
      {useProjects().map(({ id, name }) => (
        <option key={id} value={id}>
          Project: {name}
        </option>
      ))}
    </Select>
  );
}

/** Where new profiles go. A team with no project has no choice to make. */
export function ScopeField(props: Props) {
  if (useProjects().length === 0) return null;
  return (
    <Field label="Scope">
      <ProjectSelect noProject="Global: the whole team" {...props} />
    </Field>
  );
}
