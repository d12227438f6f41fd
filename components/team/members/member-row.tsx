'use client';

import { useMutation } from '@tanstack/react-query';
import { Ellipsis, KeyRound, UserMinus } from 'lucide-react';
import { useState } from 'react';
import { type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { IconButton } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Dialog } from '@/components/ui/dialog';
import { formatDateTime } from '@/components/ui/format';
import { Menu, MenuItem } from '@/components/ui/menu';
import { RelativeTime } from '@/components/ui/relative-time';
import { Td } from '@/components/ui/table';
import { covers, type Role } from '@/server/protocol/permissions';
import { ROLES, RoleSelect } from '../roles';
import { ShownOnce } from '../shown-once';
import { Person } from './person';

type Member = RouterOutputs['team']['members']['list'][number];

export function MemberRow({ member }: { member: Member }) {
  const team = useTeam();
  const isYou = member.userId === team.user.id;
  const canChange = team.can('members:manage') && covers(team.role, member.role);
  return (
    <tr>
      <Td className="w-full max-w-0 py-2">
        <Person {...member} isYou={isYou} />
      </Td>
      <Td>{canChange ? <RoleChanger member={member} /> : ROLES[member.role].label}</Td>
      <Td className="whitespace-nowrap text-muted-foreground max-sm:hidden">
        <RelativeTime at={member.joinedAt} />
      </Td>
      <Td className="pl-0">
        {!isYou && (canChange || team.user.isOperator) && <Actions member={member} canRemove={canChange} />}
      </Td>
    </tr>
  );
}

/** Asks first: an arrow key is enough to change a select, and a lowered role lowers the person's keys for good. */
function RoleChanger({ member: { userId, name, role } }: { member: Member }) {
  const [chosen, setChosen] = useState<Role>();
  const changeRole = useMutation(useTRPC().team.members.changeRole.mutationOptions(useRefresh()));
  return (
    <>
      <RoleSelect
        aria-label={`Role of ${name}`}
        className="w-26"
        value={chosen ?? role}
        onRoleChange={setChosen}
      />
      {chosen && (
        <ConfirmDialog
          open
          onOpenChange={() => setChosen(undefined)}
          title={`Change the role of ${name} to ${chosen}?`}
          description={ROLES[chosen].description}
          confirmLabel="Change role"
          onConfirm={() => changeRole.mutateAsync({ userId, role: chosen })}
        />
      )}
    </>
  );
}

function Actions({ member: { userId, name, email }, canRemove }: { member: Member; canRemove: boolean }) {
  const trpc = useTRPC();
  const { user } = useTeam();
  const [isRemoving, setIsRemoving] = useState(false);
  const remove = useMutation(trpc.team.members.remove.mutationOptions(useRefresh()));
  const issueReset = useMutation(trpc.account.issuePasswordReset.mutationOptions());
  const trigger = (
    <IconButton label={`Actions for ${name}`}>
      <Ellipsis />
    </IconButton>
  );
  return (
    <>
      <Menu trigger={trigger}>
        {user.isOperator && (
          <MenuItem onSelect={() => issueReset.mutate({ email })}>
            <KeyRound />
            Create a password reset link
          </MenuItem>
        )}
        {canRemove && (
          <MenuItem danger onSelect={() => setIsRemoving(true)}>
            <UserMinus />
            Remove from the team
          </MenuItem>
        )}
      </Menu>
      <ConfirmDialog
        open={isRemoving}
        onOpenChange={setIsRemoving}
        title={`Remove ${name}?`}
        description="They lose access at once. The API keys, invitations and shared links that they made are revoked."
        confirmLabel="Remove"
        danger
        onConfirm={() => remove.mutateAsync({ userId })}
      />
      {issueReset.data && (
        <Dialog open onOpenChange={issueReset.reset} title={`Password reset for ${name}`}>
          <ShownOnce label="Reset link" value={issueReset.data.url}>
            Whoever opens it can set this account's password, once, until{' '}
            {formatDateTime(issueReset.data.expiresAt)}.
          </ShownOnce>
        </Dialog>
      )}
    </>
  );
}
