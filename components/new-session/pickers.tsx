'use client';

import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { errorMessage, useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { useProfiles } from '@/components/profiles/use-profiles';
import { Field } from '@/components/ui/field';
import { Select } from '@/components/ui/input';

const SCOPES = { builtin: 'Built in', global: 'Team', workspace: 'Project' };

interface PickerProps {
  value: string;
  onChange(value: string): void;
}

export function ProfilePicker({ value, onChange, projectId }: PickerProps & { projectId?: string }) {
  const profiles = useProfiles(projectId).data?.profiles;
  const chosen = profiles?.find(({ canonicalId }) => canonicalId === value);
  const problem = profiles && (chosen ? chosen.unavailable : `There is no profile ${value} here.`);
  return (
    <Field label="Profile" hint={<span className="line-clamp-2">{chosen?.description}</span>} error={problem}>
      <Select value={value} onChange={({ target }) => onChange(target.value)}>
        {!chosen && <option>{value}</option>}
        {Object.entries(SCOPES).map(([scope, label]) => {
          const members = profiles?.filter((profile) => profile.scope === scope) ?? [];
          return (
            members.length > 0 && (
              <optgroup key={scope} label={label}>
                {members.map(({ canonicalId, name, unavailable }) => (
                  <option key={canonicalId} value={canonicalId} disabled={unavailable !== undefined}>
                    {unavailable ? `${name} (${unavailable})` : name}
                  </option>
                ))}
              </optgroup>
            )
          );
        })}
      </Select>
    </Field>
  );
}

export function ProjectPicker({ value, onChange }: PickerProps) {
  const team = useTeam();
  const { data: projects, error } = useQuery(useTRPC().project.list.queryOptions());
  const isListed = !value || projects?.some(({ id }) => id === value);
  const hint = !value && (
    <>
      Agents start in an empty folder.{' '}
      {projects?.length === 0 && team.can('projects:manage') && (
        <Link href={team.href('/projects')} className="link">
          Add a project
        </Link>
      )}
    </>
  );
  return (
    <Field
      label="Project"
      hint={hint}
      error={error ? errorMessage(error) : projects && !isListed && 'This project was not found.'}
    >
      <Select value={value} onChange={({ target }) => onChange(target.value)}>
        <option value="">No project</option>
        {!isListed && <option value={value}>…</option>}
        {projects?.map(({ id, name }) => (
          <option key={id} value={id}>
            {name}
          </option>
        ))}
      </Select>
    </Field>
  );
}

/** Its form reads it as `branch`, which is empty until the branches are loaded. */
export function BranchPicker({ projectId }: { projectId: string }) {
  const { data: branches = [] } = useQuery(useTRPC().project.branches.queryOptions({ projectId }));
  const initial = branches.find(({ isDefault }) => isDefault)?.name;
  return (
    <Field label="Branch" hint="Changes only when you merge.">
      <Select key={`${projectId} ${initial}`} name="branch" defaultValue={initial}>
        {branches.map(({ name }) => (
          <option key={name}>{name}</option>
        ))}
      </Select>
    </Field>
  );
}
