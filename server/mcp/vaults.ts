import type { TeamTables } from '@/server/db/team-db';
import { newId } from '@/server/protocol/ids';
import { found, Refusal } from '@/server/protocol/refusal';
import type { Access } from '@/server/teams/access';
import { audit } from '@/server/teams/audit';

export type VaultRow = Awaited<ReturnType<typeof getVault>>;
type VaultFields = Pick<VaultRow, 'displayName' | 'metadata'>;

export async function getVault(db: TeamTables, id: string) {
  return found(await db.vault.findFirst({ where: { id } }), `The vault ${id}`);
}

/** Refuses unless each id is a vault of the team that is not archived. */
export async function requireVaults(db: TeamTables, ids: string[]): Promise<void> {
  for (const id of new Set(ids)) refuseArchived(await getVault(db, id));
}

export function refuseArchived<Row extends { id: string; archivedAt: Date | null }>(row: Row): Row {
  if (row.archivedAt) throw new Refusal('invalid', `${row.id} is archived, so it cannot be used or changed.`);
  return row;
}

/** Reads a vault under a lock, so that changes to it and to its credentials take turns. */
export async function holdVault(tx: TeamTables, id: string): Promise<VaultRow> {
  const { updatedAt } = await getVault(tx, id);
  await tx.vault.updateMany({ where: { id }, data: { updatedAt } });
  return getVault(tx, id);
}

export function createVault(access: Access, fields: VaultFields): Promise<VaultRow> {
  return access.db.transaction(async (tx) => {
    const vault = await tx.vault.create({
      data: { id: newId('vlt'), teamId: access.db.teamId, ...fields },
    });
    await audit(access, tx, 'vault.created', { id: vault.id, name: vault.displayName });
    return vault;
  });
}

export function updateVault(
  access: Access,
  id: string,
  change: (old: VaultRow) => VaultFields,
): Promise<VaultRow> {
  return access.db.transaction(async (tx) => {
    const vault = await tx.vault.update({
      where: { id },
      data: change(refuseArchived(await holdVault(tx, id))),
    });
    await audit(access, tx, 'vault.changed', { id, name: vault.displayName });
    return vault;
  });
}

/** Its credentials are archived with it, and their tokens erased. */
export function archiveVault(access: Access, id: string): Promise<VaultRow> {
  return access.db.transaction(async (tx) => {
    const vault = await holdVault(tx, id);
    if (vault.archivedAt) return vault;
    const archivedAt = new Date();
    await tx.vaultCredential.updateMany({
      where: { vaultId: id, archivedAt: null },
      data: { archivedAt, sealedToken: null },
    });
    await audit(access, tx, 'vault.archived', { id, name: vault.displayName });
    return tx.vault.update({ where: { id }, data: { archivedAt } });
  });
}

export function deleteVault(access: Access, id: string): Promise<void> {
  return access.db.transaction(async (tx) => {
    const { displayName } = await holdVault(tx, id);
    await tx.vaultCredential.deleteMany({ where: { vaultId: id } });
    await tx.vault.deleteMany({ where: { id } });
    await audit(access, tx, 'vault.deleted', { id, name: displayName });
  });
}
