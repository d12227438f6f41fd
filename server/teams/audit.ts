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

export interface AuditPage {
  /** Newest first. */
  entries: {
    position: number;
    actorId: string;
    actorName: string;
    action: string;
    detail: Record<string, unknown>;
    createdAt: Date;
  }[];
  nextCursor: number | null;
}

export async function readAuditLog(
  db: TeamTables,
  { cursor, limit }: { cursor?: number | null; limit: number },
): Promise<AuditPage> {
  const rows = await db.auditEntry.findMany({
    where: { position: { lt: cursor ?? undefined } },
    omit: { teamId: true },
    orderBy: { position: 'desc' },
    take: limit + 1,
  });
  const entries = rows.slice(0, limit).map((row) => ({ ...row, detail: JSON.parse(row.detail) }));
  return { entries, nextCursor: rows.length > limit ? (entries.at(-1)?.position ?? null) : null };
}
