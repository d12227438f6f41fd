import { LRUCache } from 'lru-cache';
import type { Database } from '@/server/db/database';
import type { Services } from '@/server/services';

type Parts = Pick<Services, 'database' | 'vault'>;

const known = new WeakMap<Database, LRUCache<string, string[]>>();

/** The secrets of a team's MCP servers and vaults, for masking. They are kept in memory. */
export async function mcpSecrets(services: Parts, teamId: string): Promise<string[]> {
  const teams =
    known.get(services.database) ??
    new LRUCache<string, string[]>({
      max: 1000,
      ignoreFetchAbort: true,
      fetchMethod: (id) => loadSecrets(services, id),
    });
  known.set(services.database, teams);
  return teams.forceFetch(teamId);
}

/** Call it once a change to a secret is stored. */
export function forgetMcpSecrets({ database }: Parts, teamId: string): void {
  known.get(database)?.delete(teamId);
}

/** A token can show up without the word before it. */
export function secretParts(values: string[]): string[] {
  return values.map((value) => value.replace(/^(Bearer|Basic|Token) +/i, ''));
}

async function loadSecrets({ database, vault }: Parts, teamId: string): Promise<string[]> {
  const db = database.team(teamId);
  const servers = await db.mcpServer.findMany({ select: { sealedSecrets: true } });
  const credentials = await db.vaultCredential.findMany({ select: { sealedToken: true } });
  const opened = (sealed: string | null) => {
    try {
      return sealed ? [vault.open(teamId, sealed)] : [];
    } catch {
      // What can't be decrypted can't leak either, and its next use will say what is wrong.
      return [];
    }
  };
  return secretParts([
    ...servers
      .flatMap((row) => opened(row.sealedSecrets))
      .flatMap((json) => Object.values<string>(JSON.parse(json))),
    ...credentials.flatMap((row) => opened(row.sealedToken)),
  ]);
}
