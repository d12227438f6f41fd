import type { Database } from '@/server/db/database';
import type { Services } from '@/server/services';

type Parts = Pick<Services, 'database' | 'vault'>;

/** By team. They are kept in memory because every model request asks for them. */
const known = new WeakMap<Database, Map<string, Promise<string[]>>>();

/** The tokens of a team's projects, for masking. */
export function projectTokens(services: Parts, teamId: string): Promise<string[]> {
  const teams = known.get(services.database) ?? new Map<string, Promise<string[]>>();
  known.set(services.database, teams);
  const cached = teams.get(teamId);
  if (cached) return cached;
  const loading = loadTokens(services, teamId);
  teams.set(teamId, loading);
  loading.catch(() => teams.delete(teamId));
  return loading;
}

/** Call it once a change to a token is stored. */
export function forgetProjectTokens({ database }: Parts, teamId: string): void {
  known.get(database)?.delete(teamId);
}

/** The secret part of `user:password`, or the whole of a plain token. */
export function passwordOf(token: string): string {
  // In GitHub's older form, the token is the user and the password is a fixed word.
  const credentials = token.replace(/:(x-oauth-basic)?$/, '');
  return credentials.slice(credentials.indexOf(':') + 1);
}

async function loadTokens({ database, vault }: Parts, teamId: string): Promise<string[]> {
  const rows = await database.team(teamId).project.findMany({ select: { sealedToken: true } });
  return rows.flatMap(({ sealedToken }) => {
    try {
      return sealedToken ? [passwordOf(vault.open(teamId, sealedToken))] : [];
    } catch {
      // A token that can't be decrypted can't leak either, and the next fetch will say what is wrong.
      return [];
    }
  });
}
