'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { toast } from 'sonner';
import { NameInput } from '@/components/account/fields';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Form } from '@/components/ui/form';
import { Section } from '@/components/ui/page';
import { Switch } from '@/components/ui/toggle';

export function GeneralSettings() {
  const team = useTeam();
  const canManage = team.can('team:manage');
  return (
    <>
      <Section title="Team name">{canManage ? <TeamName /> : <p>{team.name}</p>}</Section>
      <Section
        title="Shared links"
        description="A shared link shows one session, live and read-only, to someone with no account."
      >
        {canManage ? (
          <LinksSwitch />
        ) : (
          <p>Links are turned {team.linksEnabled ? 'on' : 'off'} in this team.</p>
        )}
      </Section>
      <Section title="Sandbox" description="Where agents' commands run.">
        <ShellStatus />
      </Section>
    </>
  );
}

function TeamName() {
  const team = useTeam();
  const [name, setName] = useState(team.name);
  const rename = useMutation(useTRPC().team.rename.mutationOptions(useRefresh()));
  return (
    <Form
      className="max-w-sm flex-row gap-2"
      onSubmit={() => rename.mutate({ name }, { onSuccess: () => toast.success('Team renamed') })}
    >
      <NameInput aria-label="Team name" value={name} onChange={(event) => setName(event.target.value)} />
      <Button type="submit" disabled={name.trim() === team.name} loading={rename.isPending}>
        Rename
      </Button>
    </Form>
  );
}

function LinksSwitch() {
  const { linksEnabled } = useTeam();
  const [isConfirming, setIsConfirming] = useState(false);
  const setLinks = useMutation(useTRPC().team.setLinksEnabled.mutationOptions(useRefresh()));
  return (
    <>
      <Switch
        label="Members can create shared links"
        checked={linksEnabled}
        onCheckedChange={(enabled) => (enabled ? setLinks.mutate({ enabled }) : setIsConfirming(true))}
      />
      <ConfirmDialog
        open={isConfirming}
        onOpenChange={setIsConfirming}
        title="Turn shared links off?"
        description="Every link of this team stops working at once. Turning links on again does not bring them back."
        confirmLabel="Turn off"
        danger
        onConfirm={() => setLinks.mutateAsync({ enabled: false })}
      />
    </>
  );
}

function ShellStatus() {
  const { shell } = useTeam();
  if (shell.kind !== 'limited') {
    return (
      <Callout title="Full sandbox">
        Commands run in {shell.kind}, with the system's toolchains, and see only their own workspace.
      </Callout>
    );
  }
  return (
    <Callout tone="warning" title="Limited shell">
      <p>{shell.reason} Agents get a simulated shell, with no git, node or npm.</p>
      <p className="mt-2">
        <span className="font-medium">For the operator: </span>
        {shell.fix}
      </p>
    </Callout>
  );
}
