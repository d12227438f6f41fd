import type { Database } from '@/server/db/database';
import type { Services } from '@/server/services';
import type { Environment } from './environment';

type Parts = Pick<Services, 'database' | 'vault'>;

/** By team. They are kept in memory because every model request asks for them. */
const known = new WeakMap<Database, Map<string, Promise<string[]>>>();

/** The secrets of all of a team's environments, for masking. */
export function environmentSecrets(services: Parts, teamId: string): Promise<string[]> {
  const teams = known.get(services.database) ?? new Map<string, Promise<string[]>>();
  const secrets = teams.get(teamId) ?? loadSecrets(services, teamId);
  known.set(services.database, teams.set(teamId, secrets));
  secrets.catch(() => teams.delete(teamId));
  return secrets;
}

/** Call it once a change to a secret is stored. */
export function forgetEnvironmentSecrets({ database }: Parts, teamId: string): void {
  known.get(database)?.delete(teamId);
}

async function loadSecrets({ database, vault }: Parts, teamId: string): Promise<string[]> {
  const rows = await database.team(teamId).environment.findMany({ select: { body: true } });
  return rows
    .flatMap(({ body }) => (JSON.parse(body) as Environment).secrets)
    .flatMap(({ sealed }) => {
      try {
        return [vault.open(teamId, sealed)];
      } catch {
        // One that can't be decrypted can't leak either, and the next command will say what is wrong.
        return [];
      }
    });
}
