'use client';

import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { Field } from '@/components/ui/field';
import { Input, Select, Textarea } from '@/components/ui/input';
import { Checkbox } from '@/components/ui/toggle';
import { DEFAULT_ROLE } from '@/server/protocol/model-settings';
import { canonicalIdOf, INHERIT_MODEL, type Profile, profileSchema } from '@/server/protocol/profile';
import { KindFields } from './kind-fields';
import { McpPicker } from './mcp-picker';
import { RosterPicker } from './roster-picker';
import { ToolPicker } from './tool-picker';

interface FieldsProps {
  profile: Profile;
  errors: Partial<Record<keyof Profile, string[]>>;
  onChange(fields: Partial<Profile>): void;
}

interface Props extends FieldsProps {
  canonicalId?: string;
  projectId: string | undefined;
  scopeField?: ReactNode;
}

export function ProfileForm({ canonicalId, projectId, scopeField, ...fields }: Props) {
  const { profile, errors, onChange } = fields;
  const id = canonicalId ?? canonicalIdOf(projectId ? 'workspace' : 'global', profile.name || '…');
  return (
    <div className="grid gap-x-8 gap-y-5 lg:grid-cols-[minmax(0,1fr)_18rem]">
      <div className="flex min-w-0 flex-col gap-5">
        <Field
          label="Name"
          error={errors.name?.[0]}
          hint={`Its id ${canonicalId ? 'stays' : 'will be'} ${id}`}
        >
          <Input
            autoComplete="off"
            value={profile.name}
            onChange={(event) => onChange({ name: event.target.value })}
          />
        </Field>
        <Field label="Description" hint="Other agents choose their delegates by this, so say when to use it.">
          <Textarea
            className="field-sizing-content max-h-48 min-h-14"
            value={profile.description}
            onChange={(event) => onChange({ description: event.target.value })}
          />
        </Field>
        <Field label="System prompt">
          <Textarea
            className="field-sizing-content max-h-[70dvh] min-h-40 py-2 leading-relaxed"
            placeholder="You are the … Say what its job is, how to go about it, and what to answer with."
            value={profile.systemPrompt}
            onChange={(event) => onChange({ systemPrompt: event.target.value })}
          />
        </Field>
        {!profile.external && (
          <RosterPicker
            owner={id}
            projectId={projectId}
            roster={profile.roster}
            onChange={(roster) => onChange({ roster })}
          />
        )}
      </div>
      <div className="flex min-w-0 flex-col gap-5">
        {scopeField}
        <KindFields external={profile.external} onChange={onChange} />
        {!profile.external && <InnerFields {...fields} />}
        <Checkbox
          label="Disabled"
          hint="It is kept, but never runs."
          checked={profile.disabled === true}
          onCheckedChange={(isOn) => onChange({ disabled: isOn || undefined })}
        />
      </div>
    </div>
  );
}

const BACKGROUND: Record<string, boolean> = { true: true, false: false };

function InnerFields({ profile, errors, onChange }: FieldsProps) {
  const roles = useQuery(useTRPC().models.overview.queryOptions()).data?.roles;
  const known = new Set([DEFAULT_ROLE, ...(roles ?? []), INHERIT_MODEL]);
  const isUnknown = roles && !known.has(profile.model);
  return (
    <>
      <Field
        label="Model role"
        hint={isUnknown && 'No role has this name. Unless a model does, the default role answers.'}
      >
        <Select value={profile.model} onChange={(event) => onChange({ model: event.target.value })}>
          {[...new Set([...known, profile.model])].map((role) => (
            <option key={role} value={role}>
              {role === INHERIT_MODEL ? 'Same as its parent' : role}
            </option>
          ))}
        </Select>
      </Field>
      <ToolPicker tools={profile.tools} policies={profile.policies} onChange={onChange} />
      <McpPicker
        uses={profile.mcpServers ?? []}
        error={errors.mcpServers?.[0]}
        onChange={(mcpServers) => onChange({ mcpServers })}
      />
      <div className="grid grid-cols-2 gap-3">
        <Field label="Rounds in a turn" error={errors.maxTurns && 'A whole number from 1'}>
          <Input
            type="number"
            min={1}
            placeholder="Default"
            value={profile.maxTurns ?? ''}
            onChange={({ target }) =>
              onChange({ maxTurns: target.value === '' ? undefined : target.valueAsNumber })
            }
          />
        </Field>
        <Field label="In the background">
          <Select
            value={String(profile.background ?? '')}
            onChange={(event) => onChange({ background: BACKGROUND[event.target.value] })}
          >
            <option value="">As called</option>
            <option value="true">Yes</option>
            <option value="false">No</option>
          </Select>
        </Field>
      </div>
      {profile.roster.length > 0 && (
        <Field label="Delegation tools">
          <Select
            value={profile.delegation}
            onChange={(event) =>
              onChange({ delegation: profileSchema.shape.delegation.parse(event.target.value) })
            }
          >
            <option value="subagents">subagents: agent, send_message</option>
            <option value="threads">threads: create_agent, Agent, …</option>
          </Select>
        </Field>
      )}
      <Checkbox
        label="Always on its own branch"
        hint="Even where a session shares one folder."
        checked={profile.isolation === 'worktree'}
        onCheckedChange={(isOn) => onChange({ isolation: isOn ? 'worktree' : undefined })}
      />
    </>
  );
}
