'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { UserPlus } from 'lucide-react';
import { useState } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { Button } from '@/components/ui/button';
import { Dialog, DialogSubmit } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { formatDateTime } from '@/components/ui/format';
import { Section } from '@/components/ui/page';
import { RelativeTime } from '@/components/ui/relative-time';
import { QueryState } from '@/components/ui/states';
import { ActionsTh, Table, Td, Th } from '@/components/ui/table';
import { covers, type Role } from '@/server/protocol/permissions';
import { ROLES, RoleSelect } from '../roles';
import { ShownOnce } from '../shown-once';

export function InviteButton() {
  const trigger = (
    <Button variant="primary">
      <UserPlus />
      Invite
    </Button>
  );
  return (
    <Dialog
      trigger={trigger}
      title="Invite someone"
      description="Deputree sends no email: you get a link to pass on."
    >
      <InviteForm />
    </Dialog>
  );
}

function InviteForm() {
  const [role, setRole] = useState<Role>('member');
  const create = useMutation(useTRPC().team.invitations.create.mutationOptions(useRefresh()));
  if (create.data) {
    return (
      <ShownOnce label="Invitation link" value={create.data.url}>
        It lets one person in, until {formatDateTime(create.data.expiresAt)}.
      </ShownOnce>
    );
  }
  return (
    <Form onSubmit={() => create.mutate({ role })}>
      <Field label="Role" hint={ROLES[role].description}>
        <RoleSelect value={role} onRoleChange={setRole} />
      </Field>
      <DialogSubmit loading={create.isPending}>Create link</DialogSubmit>
    </Form>
  );
}

export function OpenInvitations() {
  const trpc = useTRPC();
  const team = useTeam();
  const invitations = useQuery(trpc.team.invitations.list.queryOptions());
  const revoke = useMutation(trpc.team.invitations.revoke.mutationOptions(useRefresh()));
  return (
    <QueryState query={invitations} loading={null}>
      {(rows) =>
        rows.length > 0 && (
          <Section title="Open invitations">
            <Table label="Open invitations">
              <thead>
                <tr>
                  <Th>Role</Th>
                  <Th>Created</Th>
                  <Th>Expires</Th>
                  <ActionsTh />
                </tr>
              </thead>
              <tbody>
                {rows.map(({ id, role, createdAt, expiresAt }) => (
                  <tr key={id}>
                    <Td>{ROLES[role].label}</Td>
                    <Td className="text-muted-foreground">
                      <RelativeTime at={createdAt} />
                    </Td>
                    <Td className="text-muted-foreground">
                      <RelativeTime at={expiresAt} />
                    </Td>
                    <Td>
                      {covers(team.role, role) && (
                        <Button size="sm" disabled={revoke.isPending} onClick={() => revoke.mutate({ id })}>
                          Revoke
                        </Button>
                      )}
                    </Td>
                  </tr>
                ))}
              </tbody>
            </Table>
          </Section>
        )
      }
    </QueryState>
  );
}
