'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { cn } from '@/components/ui/cn';
import { DialogSubmit } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Input } from '@/components/ui/input';
import { SegmentedControl } from '@/components/ui/tabs';
import { newId } from '@/server/protocol/ids';
import { formatBytes } from '@/server/protocol/limits';
import { nameFromLocation, type ProjectSource } from '@/server/protocol/project';

const POLL_MS = 400;

const SOURCES = [
  { value: 'git', label: 'Git URL' },
  { value: 'path', label: 'Folder on the server' },
  { value: 'empty', label: 'Empty' },
] as const;

export function AddProjectForm() {
  const trpc = useTRPC();
  const team = useTeam();
  const router = useRouter();
  const [type, setType] = useState<ProjectSource['type']>('git');
  const [location, setLocation] = useState('');
  const create = useMutation(
    trpc.project.create.mutationOptions({
      ...useRefresh(trpc.project.list.pathFilter()),
      meta: { inlineError: true },
    }),
  );
  const suggestedName = nameFromLocation(location);

  function submit(text: (name: string) => string) {
    const sources = {
      git: { type: 'git', url: location, token: text('token') },
      path: { type: 'path', path: location },
      empty: { type: 'empty' },
    } as const;
    create.mutate(
      { name: text('name').trim() || suggestedName, source: sources[type], cloneId: newId('req') },
      { onSuccess: ({ id }) => router.push(team.href(`/projects/${id}`)) },
    );
  }

  const locationInput = (placeholder: string) => (
    <Input
      required
      autoFocus
      spellCheck={false}
      autoComplete="off"
      autoCapitalize="none"
      placeholder={placeholder}
      value={location}
      onChange={(event) => setLocation(event.target.value)}
    />
  );
  return (
    <Form onSubmit={submit}>
      <SegmentedControl
        label="Source"
        options={SOURCES.filter(({ value }) => value !== 'path' || team.user.isOperator)}
        value={type}
        onValueChange={(next) => {
          setType(next);
          setLocation('');
          if (create.isError) create.reset();
        }}
      />
      {type === 'git' && (
        <>
          <Field label="Repository URL">{locationInput('https://example.com/team/app.git')}</Field>
          <Field
            label="Access token"
            hint="For a private repository, and for pushing. It is stored encrypted, and agents never see it."
          >
            <Input name="token" type="password" autoComplete="new-password" placeholder="Optional" />
          </Field>
        </>
      )}
      {type === 'path' && (
        <Field
          label="Path"
          hint="Its commits are copied. Uncommitted work stays behind, and the folder is never changed."
        >
          {locationInput('/srv/repositories/app')}
        </Field>
      )}
      <Field label="Name">
        <Input
          name="name"
          maxLength={100}
          autoComplete="off"
          required={!suggestedName}
          placeholder={suggestedName}
        />
      </Field>
      {create.isPending && create.variables.source.type !== 'empty' && (
        <CloneProgress cloneId={create.variables.cloneId ?? ''} />
      )}
      <FormError error={create.error} />
      <DialogSubmit loading={create.isPending || create.isSuccess}>Add project</DialogSubmit>
    </Form>
  );
}

function CloneProgress({ cloneId }: { cloneId: string }) {
  const { data } = useQuery(
    useTRPC().project.cloneProgress.queryOptions({ cloneId }, { refetchInterval: POLL_MS, gcTime: 0 }),
  );
  const percent = data?.total ? Math.round((100 * data.loaded) / data.total) : undefined;
  const phase = data?.phase ?? 'Connecting';
  return (
    <div className="space-y-1.5">
      <div className="flex justify-between text-muted-foreground text-xs tabular-nums">
        <span role="status">{phase}…</span>
        {data && <span>{percent === undefined ? formatBytes(data.loaded) : `${percent}%`}</span>}
      </div>
      <div
        role="progressbar"
        aria-label="Cloning"
        aria-valuenow={percent}
        className="h-1.5 overflow-hidden rounded-full bg-selected"
      >
        <div
          className={cn(
            'h-full rounded-full bg-primary',
            percent === undefined && 'opacity-40 motion-safe:animate-pulse',
          )}
          style={{ width: `${percent ?? 100}%` }}
        />
      </div>
      <p className="text-muted-foreground text-xs">The clone goes on if you close this.</p>
    </div>
  );
}
