import type { TeamDb, TeamTables } from '@/server/db/team-db';
import type { Actor } from '@/server/protocol/actor';
import { can, covers, type Permission, type Role } from '@/server/protocol/permissions';
import { Refusal } from '@/server/protocol/refusal';

/** A person or API key at work in one team. It is a handler's only way to data. */
export interface Access {
  actor: Actor;
  role: Role;
  isOperator: boolean;
  db: TeamDb;
  /** For open streams: false once the member is removed or signed out, or the key revoked. */
  isStillValid(): Promise<boolean>;
}

export function requirePermission({ role }: Access, permission: Permission): void {
  if (!can(role, permission)) throw new Refusal('forbidden', `Your role (${role}) does not allow this.`);
}

/** For granting a role, and for changing whoever holds it. */
export function requireCovering({ role }: Access, other: Role): void {
  if (!covers(role, other)) {
    throw new Refusal('forbidden', `Your role (${role}) cannot give or take away the role ${other}.`);
  }
}

/**
 * For a transaction that hands out a key, invitation or link. It locks the person's membership, so that a
 * removal at that instant either sees what they made or stops them making it.
 */
export async function holdMembership({ actor, role }: Access, tx: TeamTables): Promise<void> {
  const isApiKey = actor.email === undefined;
  if (isApiKey) return;
  const { count } = await tx.membership.updateMany({ where: { userId: actor.id, role }, data: { role } });
  if (count === 0) throw new Refusal('forbidden', 'Your role in the team has changed. Reload the page.');
}

export function requireOperator({ isOperator }: Pick<Access, 'isOperator'>, action: string): void {
  if (!isOperator) throw new Refusal('forbidden', `Only the operator of this installation can ${action}.`);
}
