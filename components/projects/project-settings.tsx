'use client';

import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { type ReactNode, useState } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Input } from '@/components/ui/input';
import { Card, Section } from '@/components/ui/page';
import { Switch } from '@/components/ui/toggle';
import type { Project } from './source-label';
import { useUpdateProject } from './use-update-project';

interface Props {
  project: Project;
}

export function ProjectSettings({ project }: Props) {
  const { source } = project;
  return (
    <Section title="Settings">
      <Card className="divide-y *:p-4">
        <NameForm project={project} />
        {source.type === 'git' && <TokenForm project={project} />}
        {source.type === 'git' && new URL(source.url).hostname !== 'github.com' && (
          <GitHubSwitch projectId={project.id} isOn={source.isGitHubEnterprise ?? false} />
        )}
        <Deletion project={project} />
      </Card>
    </Section>
  );
}

function Beside({ children }: { children: ReactNode }) {
  return <div className="flex gap-2">{children}</div>;
}

function NameForm({ project }: Props) {
  const [name, setName] = useState(project.name);
  const update = useUpdateProject('Project renamed');
  return (
    <Form onSubmit={() => update.mutate({ projectId: project.id, name })}>
      <Field label="Name">
        <Beside>
          <Input
            required
            maxLength={100}
            className="max-w-sm"
            value={name}
            onChange={(event) => setName(event.target.value)}
          />
          <Button type="submit" disabled={name.trim() === project.name} loading={update.isPending}>
            Rename
          </Button>
        </Beside>
      </Field>
      <FormError error={update.error} />
    </Form>
  );
}

function TokenForm({ project: { id: projectId, hasToken } }: Props) {
  const [token, setToken] = useState('');
  const save = useUpdateProject('Token saved');
  const remove = useUpdateProject('Token removed');
  return (
    <Form onSubmit={() => save.mutate({ projectId, token }, { onSuccess: () => setToken('') })}>
      <Field
        label="Access token"
        hint="For fetching, pushing and pull requests. It is tried before it is saved, and never shown again."
      >
        <Beside>
          <Input
            type="password"
            autoComplete="new-password"
            className="max-w-sm"
            placeholder={hasToken ? 'A token is stored' : 'None'}
            value={token}
            onChange={(event) => setToken(event.target.value)}
          />
          <Button type="submit" disabled={!token.trim()} loading={save.isPending}>
            {hasToken ? 'Replace' : 'Save token'}
          </Button>
          {hasToken && (
            <ConfirmDialog
              danger
              trigger={<Button variant="ghost">Remove</Button>}
              title="Remove the token?"
              description="Without one, nothing can be pushed, and a private repository cannot be fetched."
              confirmLabel="Remove"
              onConfirm={() => remove.mutateAsync({ projectId, token: '' })}
            />
          )}
        </Beside>
      </Field>
      <FormError error={save.error ?? remove.error} />
    </Form>
  );
}

function GitHubSwitch({ projectId, isOn }: { projectId: string; isOn: boolean }) {
  const update = useUpdateProject('Setting saved');
  return (
    <div className="space-y-4">
      <Switch
        label="This server runs GitHub Enterprise"
        hint="Reviews then offer to open a pull request there."
        checked={isOn}
        onCheckedChange={(isGitHubEnterprise) => update.mutate({ projectId, isGitHubEnterprise })}
      />
      <FormError error={update.error} />
    </div>
  );
}

function Deletion({ project }: Props) {
  const trpc = useTRPC();
  const team = useTeam();
  const router = useRouter();
  const remove = useMutation(trpc.project.delete.mutationOptions(useRefresh(trpc.project.list.pathFilter())));
  const loss =
    project.source.type === 'empty'
      ? 'It has no other copy, so all its commits are lost, and its profiles too.'
      : 'Its source is untouched. Its profiles, and merges that were never pushed, are lost.';
  return (
    <div className="flex items-center justify-between gap-4">
      <div>
        <p className="font-medium">Delete this project</p>
        <p className="text-muted-foreground text-xs">Possible once no session uses it.</p>
      </div>
      <ConfirmDialog
        danger
        trigger={<Button className="text-danger">Delete…</Button>}
        title={`Delete ${project.name}?`}
        description={`${loss} This cannot be undone.`}
        confirmLabel="Delete"
        onConfirm={() =>
          remove.mutateAsync({ projectId: project.id }).then(() => router.replace(team.href('/projects')))
        }
      />
    </div>
  );
}
