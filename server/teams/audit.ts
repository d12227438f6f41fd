import type { TeamTables } from '@/server/db/team-db';
import type { Access } from './access';

/** Pass the transaction that makes the change as `tx`, so that the change is never stored without its entry. */
export async function audit(
  { actor, db }: Pick<Access, 'actor' | 'db'>,
  tx: TeamTables,
  action: `${string}.${string}`,
  detail: Record<string, unknown>,
): Promise<void> {
  await tx.auditEntry.create({
    data: {
      teamId: db.teamId,
      actorId: actor.id,
      actorName: actor.name,
      action,
      detail: JSON.stringify(detail),
    },
  });
}
