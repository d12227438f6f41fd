import type { Database, Rows } from '@/server/db/database';
import type { Services } from '@/server/services';
import type { Vault } from '@/server/teams/vault';

type Parts = Pick<Services, 'database' | 'vault'>;

/** By team. They are kept in memory because every model request asks for them. */
const known = new WeakMap<Database, Map<string, Promise<string[]>>>();

export function sealedSecretsOf(row: Rows.AcpConnection): Record<string, string> {
  return JSON.parse(row.sealedSecrets);
}

export function openSecrets(vault: Vault, row: Rows.AcpConnection): Record<string, string> {
  return Object.fromEntries(
    Object.entries(sealedSecretsOf(row)).map(([name, sealed]) => [name, vault.open(row.teamId, sealed)]),
  );
}

/** The secrets of a team's ACP connections, for masking. */
export function acpSecrets(services: Parts, teamId: string): Promise<string[]> {
  const teams = known.get(services.database) ?? new Map<string, Promise<string[]>>();
  const secrets = teams.get(teamId) ?? loadSecrets(services, teamId);
  known.set(services.database, teams.set(teamId, secrets));
  secrets.catch(() => teams.delete(teamId));
  return secrets;
}

/** Call it once a change to a connection is stored. */
export function forgetAcpSecrets({ database }: Parts, teamId: string): void {
  known.get(database)?.delete(teamId);
}

async function loadSecrets({ database, vault }: Parts, teamId: string): Promise<string[]> {
  const rows = await database.team(teamId).acpConnection.findMany();
  return rows.flatMap((row) => {
    try {
      return Object.values(openSecrets(vault, row));
    } catch {
      // What can't be decrypted can't leak either, and the agent's next turn will say what is wrong.
      return [];
    }
  });
}
