'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { KeyRound, Plus } from 'lucide-react';
import Link from 'next/link';
import { useState } from 'react';
import { NameInput } from '@/components/account/fields';
import { type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Dialog, DialogSubmit } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { Section } from '@/components/ui/page';
import { RelativeTime } from '@/components/ui/relative-time';
import { EmptyState, QueryState } from '@/components/ui/states';
import { ActionsTh, Table, Td, Th } from '@/components/ui/table';
import { Checkbox } from '@/components/ui/toggle';
import { covers, type Role } from '@/server/protocol/permissions';
import { ROLES, RoleSelect } from './roles';
import { ShownOnce } from './shown-once';

export function KeySettings() {
  const keys = useQuery(useTRPC().team.apiKeys.list.queryOptions());
  const trigger = (
    <Button variant="primary">
      <Plus />
      New key
    </Button>
  );
  return (
    <Section
      title="API keys"
      description={
        <>
          Scripts and SDKs act in this team with a key. See the{' '}
          <Link href="/api-reference" className="text-primary underline">
            API reference
          </Link>
          .
        </>
      }
      actions={
        <Dialog trigger={trigger} title="New API key">
          <KeyForm />
        </Dialog>
      }
    >
      <QueryState query={keys}>
        {(rows) =>
          rows.length === 0 ? (
            <EmptyState
              icon={KeyRound}
              title="No API keys"
              description="Create one to start sessions from a script or from CI."
              className="rounded-lg border"
            />
          ) : (
            <Table label="API keys">
              <thead>
                <tr>
                  <Th>Name</Th>
                  <Th>Ends in</Th>
                  <Th>Role</Th>
                  <Th className="max-sm:hidden">Created</Th>
                  <ActionsTh />
                </tr>
              </thead>
              <tbody>
                {rows.map((row) => (
                  <KeyRow key={row.id} {...row} />
                ))}
              </tbody>
            </Table>
          )
        }
      </QueryState>
    </Section>
  );
}

function KeyRow({
  id,
  name,
  hint,
  role,
  isOperator,
  createdAt,
}: RouterOutputs['team']['apiKeys']['list'][number]) {
  const team = useTeam();
  const revoke = useMutation(useTRPC().team.apiKeys.revoke.mutationOptions(useRefresh()));
  return (
    <tr>
      <Td className="wrap-anywhere font-medium">{name}</Td>
      <Td className="font-mono text-muted-foreground text-xs">…{hint}</Td>
      <Td>
        {ROLES[role].label} {isOperator && <Badge tone="primary">Operator</Badge>}
      </Td>
      <Td className="text-muted-foreground max-sm:hidden">
        <RelativeTime at={createdAt} />
      </Td>
      <Td>
        {covers(team.role, role) && (
          <ConfirmDialog
            trigger={<Button size="sm">Revoke</Button>}
            title={`Revoke ${name}?`}
            description="Whatever uses this key loses access at once, and its open streams are closed."
            confirmLabel="Revoke"
            danger
            onConfirm={() => revoke.mutateAsync({ id })}
          />
        )}
      </Td>
    </tr>
  );
}

function KeyForm() {
  const { user } = useTeam();
  const [role, setRole] = useState<Role>('member');
  const [isOperator, setIsOperator] = useState(false);
  const create = useMutation(useTRPC().team.apiKeys.create.mutationOptions(useRefresh()));
  if (create.data) {
    return (
      <ShownOnce label="API key" value={create.data.key}>
        Send it in the <code className="text-xs">x-api-key</code> header.
      </ShownOnce>
    );
  }
  return (
    <Form onSubmit={(text) => create.mutate({ name: text('name'), role, isOperator })}>
      <Field label="Name" hint="Shown as the author of what the key does.">
        <NameInput name="name" />
      </Field>
      <Field label="Role" hint={ROLES[role].description}>
        <RoleSelect value={role} onRoleChange={setRole} />
      </Field>
      {user.isOperator && (
        <Checkbox
          label="Give it the operator's rights"
          hint="It can then create teams, and use this server's folders and private addresses."
          checked={isOperator}
          onCheckedChange={setIsOperator}
        />
      )}
      <DialogSubmit loading={create.isPending}>Create key</DialogSubmit>
    </Form>
  );
}
