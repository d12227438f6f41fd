import { createContext, use } from 'react';
import type { Permission } from '@/server/protocol/permissions';
import type { RouterOutputs } from './trpc';

type Details = RouterOutputs['team']['get'] & RouterOutputs['account']['me'];

export interface Team extends Details {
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
