import type { Rows } from '@/server/db/database';
import type { Vault } from '@/server/teams/vault';

export function sealedSecretsOf(row: Rows.AcpConnection): Record<string, string> {
  return JSON.parse(row.sealedSecrets);
}

export function openSecrets(vault: Vault, row: Rows.AcpConnection): Record<string, string> {
  return Object.fromEntries(
    Object.entries(sealedSecretsOf(row)).map(([name, sealed]) => [name, vault.open(row.teamId, sealed)]),
  );
}
