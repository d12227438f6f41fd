'use client';

import { useQuery } from '@tanstack/react-query';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { Section } from '@/components/ui/page';
import { QueryState } from '@/components/ui/states';
import { ActionsTh, Table, Th } from '@/components/ui/table';
import { InviteButton, OpenInvitations } from './invitations';
import { MemberRow } from './member-row';

export function MemberSettings() {
  const canManage = useTeam().can('members:manage');
  const members = useQuery(useTRPC().team.members.list.queryOptions());
  return (
    <>
      <Section
        title="Members"
        description="Viewers read. Members also run sessions, approve and merge. Admins and owners manage the team."
        actions={canManage && <InviteButton />}
      >
        <QueryState query={members}>
          {(rows) => (
            <Table label="Members">
              <thead>
                <tr>
                  <Th>Person</Th>
                  <Th className="sm:min-w-40">Role</Th>
                  <Th className="min-w-32 max-sm:hidden">Joined</Th>
                  <ActionsTh />
                </tr>
              </thead>
              <tbody>
                {rows.map((member) => (
                  <MemberRow key={member.userId} member={member} />
                ))}
              </tbody>
            </Table>
          )}
        </QueryState>
      </Section>
      {canManage && <OpenInvitations />}
    </>
  );
}
