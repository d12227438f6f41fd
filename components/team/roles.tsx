'use client';

import type { ComponentProps } from 'react';
import { useTeam } from '@/components/api/use-team';
import { Select } from '@/components/ui/input';
import { covers, type Role, roleSchema } from '@/server/protocol/permissions';

export const ROLES: Record<Role, { label: string; description: string }> = {
  owner: { label: 'Owner', description: 'Owners do all that admins do, and appoint other owners.' },
  admin: {
    label: 'Admin',
    description: 'Admins run sessions, and manage profiles, models, budgets and members.',
  },
  member: { label: 'Member', description: 'Members run sessions, approve tool calls and merge changes.' },
  viewer: { label: 'Viewer', description: 'Viewers read sessions and changes, and can alter nothing.' },
};

/** Offers only the roles that the person may hand out. */
export function RoleSelect({
  onRoleChange,
  ...props
}: ComponentProps<typeof Select> & { onRoleChange(role: Role): void }) {
  const team = useTeam();
  return (
    <Select {...props} onChange={(event) => onRoleChange(roleSchema.parse(event.target.value))}>
      {roleSchema.options
        .filter((role) => covers(team.role, role))
        .map((role) => (
          <option key={role} value={role}>
            {ROLES[role].label}
          </option>
        ))}
    </Select>
  );
}
