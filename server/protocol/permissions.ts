import { z } from 'zod';

export const roleSchema = z.enum(['owner', 'admin', 'member', 'viewer']);
export type Role = z.infer<typeof roleSchema>;

const VIEWER = ['read'] as const;
const MEMBER = [...VIEWER, 'sessions:run', 'calls:approve', 'changes:merge'] as const;
const ADMIN = [
  ...MEMBER,
  'profiles:manage',
  'projects:manage',
  'models:manage',
  'environments:manage',
  'budgets:manage',
  'members:manage',
  'keys:manage',
  'team:manage',
  'audit:read',
] as const;
const OWNER = [...ADMIN, 'owners:manage'] as const;

export type Permission = (typeof OWNER)[number];

/** The one table of who may do what, for tRPC, REST, sockets and the UI. */
const PERMISSIONS: Record<Role, readonly Permission[]> = {
  owner: OWNER,
  admin: ADMIN,
  member: MEMBER,
  viewer: VIEWER,
};

export function can(role: Role, permission: Permission): boolean {
  return PERMISSIONS[role].includes(permission);
}

/** Whether `role` has every right that `other` has. Nobody grants, or takes away, a role above their own. */
export function covers(role: Role, other: Role): boolean {
  return PERMISSIONS[other].every((permission) => can(role, permission));
}
