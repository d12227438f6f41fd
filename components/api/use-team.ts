import { createContext, use } from 'react';
import type { Permission, Role } from '@/server/protocol/permissions';

export interface Team {
  id: string;
  name: string;
  role: Role;
  linksEnabled: boolean;
  user: { id: string; name: string; email: string; isOperator: boolean };
  shell: { kind: 'bubblewrap' } | { kind: 'limited'; reason: string; fix: string };
  can(permission: Permission): boolean;
  /** The URL of one of the team's pages: `href('/inbox')`, or `href()` for its root. */
  href(path?: string): string;
}

export const TeamContext = createContext<Team | undefined>(undefined);

/** The team whose pages are open, and the person looking at them. */
export function useTeam(): Team {
  const team = use(TeamContext);
  if (!team) throw new Error('useTeam() works only on the pages of a team.');
  return team;
}
