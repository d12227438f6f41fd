import { TeamMemo } from '@/server/db/team-memo';
import type { Services } from '@/server/services';
import type { Vault } from './vault';

/** Filled by `teamSecrets`. It is apart from that, so that the features that it reads can forget it. */
export const knownSecrets = new TeamMemo<string[]>();

/** Call it once a change to any of the team's secrets is stored. */
export function forgetSecrets({ database }: Pick<Services, 'database'>, teamId: string): void {
  knownSecrets.forget(database, teamId);
}

/** What can't be decrypted can't leak either, and its next use will say what is wrong. */
export function openAll(vault: Vault, teamId: string, sealed: (string | null)[]): string[] {
  return sealed.flatMap((secret) => {
    try {
      return secret ? vault.open(teamId, secret) : [];
    } catch {
      return [];
    }
  });
}
