import type { TeamTables } from '@/server/db/team-db';
import { found, Refusal } from '@/server/protocol/refusal';

/** Refuses unless each id is a vault of the team that is not archived. */
export async function requireVaults(db: TeamTables, ids: string[]): Promise<void> {
  if (ids.length === 0) return;
  const vaults = await db.vault.findMany({ where: { id: { in: ids } } });
  for (const id of ids) {
    const vault = vaults.find((each) => each.id === id);
    if (found(vault, `The vault ${id}`).archivedAt)
      throw new Refusal('invalid', `The vault ${id} is archived.`);
  }
}
