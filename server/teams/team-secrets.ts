import { sealedSecretsOf } from '@/server/acp/secrets';
import type { TeamDb } from '@/server/db/team-db';
import type { Environment } from '@/server/environments/environment';
import { secretParts } from '@/server/mcp/secrets';
import { passwordOf } from '@/server/projects/tokens';
import type { Services } from '@/server/services';
import { knownSecrets, openAll } from './known-secrets';
import type { Vault } from './vault';

/** What must never show in a team's transcripts. Every model request asks, so the answer comes from memory. */
export function teamSecrets(
  { config, database, vault }: Pick<Services, 'config' | 'database' | 'vault'>,
  teamId: string,
): Promise<string[]> {
  return knownSecrets.get(database, teamId, async () => {
    const secrets = [...(await readSecrets(database.team(teamId), vault)), config.web.brave?.key ?? ''];
    // Longest first, or masking one that starts another would leave the other's end showing.
    return [...new Set(secrets)].filter(Boolean).sort((a, b) => b.length - a.length);
  });
}

async function readSecrets(db: TeamDb, vault: Vault): Promise<string[]> {
  const open = (sealed: (string | null)[]) => openAll(vault, db.teamId, sealed);
  const environments = (await db.environment.findMany()).map(({ body }): Environment => JSON.parse(body));
  const mcpServers = open((await db.mcpServer.findMany()).map((row) => row.sealedSecrets));
  return [
    ...open((await db.provider.findMany()).map((row) => row.sealedKey)),
    ...open((await db.project.findMany()).map((row) => row.sealedToken)).map(passwordOf),
    ...open(environments.flatMap(({ secrets }) => secrets.map(({ sealed }) => sealed))),
    ...secretParts(mcpServers.flatMap((json) => Object.values<string>(JSON.parse(json)))),
    ...secretParts(open((await db.vaultCredential.findMany()).map((row) => row.sealedToken))),
    ...open((await db.acpConnection.findMany()).flatMap((row) => Object.values(sealedSecretsOf(row)))),
    ...open((await db.webhook.findMany()).map((row) => row.sealedSecret)),
  ];
}
