import type { TeamTables } from '@/server/db/team-db';
import { can, covers, type Role, roleSchema } from '@/server/protocol/permissions';
import { found, Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import { type Access, requireCovering } from './access';
import { audit } from './audit';
import { revokeLinks } from './share-links';

export async function storeMember(
  joiner: Pick<Access, 'actor' | 'db'>,
  tx: TeamTables,
  role: Role,
): Promise<void> {
  const { actor, db } = joiner;
  await tx.membership.create({ data: { teamId: db.teamId, userId: actor.id, role } });
  await audit(joiner, tx, 'member.joined', { email: actor.email, role });
}

export async function listMembers(db: TeamTables) {
  const memberships = await db.membership.findMany({
    include: { user: { select: { name: true, email: true, isOperator: true } } },
    orderBy: { createdAt: 'asc' },
  });
  return memberships.map(({ userId, user, role, createdAt }) => ({
    userId,
    ...user,
    role: roleSchema.parse(role),
    joinedAt: createdAt,
  }));
}

export async function changeRole(
  { bus }: Pick<Services, 'bus'>,
  access: Access,
  userId: string,
  role: Role,
): Promise<void> {
  requireCovering(access, role);
  await access.db.transaction(async (tx) => {
    const { name, role: from } = await changeableMember(access, tx, userId, role);
    if (from === role) return;
    await tx.membership.updateMany({ where: { userId }, data: { role } });
    await lowerGrants(tx, userId, role);
    await audit(access, tx, 'member.role_changed', { userId, name, from, to: role });
  });
  bus.tellTeam(access.db.teamId, { type: 'access_changed' });
}

/** Their keys, invitations and links go with them: each could be a way back in. */
export async function removeMember(
  { bus }: Pick<Services, 'bus'>,
  access: Access,
  userId: string,
): Promise<void> {
  await access.db.transaction(async (tx) => {
    const member = await changeableMember(access, tx, userId, null);
    const creatorId = userId;
    await tx.membership.deleteMany({ where: { userId } });
    await tx.invitation.deleteMany({ where: { creatorId, usedById: null } });
    const keys = await tx.apiKey.updateMany({
      where: { creatorId, revokedAt: null },
      data: { revokedAt: new Date() },
    });
    const revoked = { revokedKeys: keys.count, revokedLinks: await revokeLinks(tx, { creatorId }) };
    const action = userId === access.actor.id ? 'member.left' : 'member.removed';
    await audit(access, tx, action, { userId, ...member, ...revoked });
  });
  bus.tellTeam(access.db.teamId, { type: 'access_changed' });
}

async function changeableMember(access: Access, tx: TeamTables, userId: string, nextRole: Role | null) {
  // Writing the owners' rows locks them, so two owners cannot both step down at once.
  const owners = await tx.membership.updateMany({ where: { role: 'owner' }, data: { role: 'owner' } });
  const membership = found(
    await tx.membership.findFirst({ where: { userId }, include: { user: { select: { name: true } } } }),
    `Member ${userId}`,
  );
  const role = roleSchema.parse(membership.role);
  requireCovering(access, role);
  if (role === 'owner' && nextRole !== 'owner' && owners.count === 1) {
    throw new Refusal('conflict', 'A team needs an owner. Make someone else an owner first.');
  }
  return { name: membership.user.name, role };
}

/** What someone handed out never has more rights than they have now. */
async function lowerGrants(tx: TeamTables, creatorId: string, role: Role): Promise<void> {
  const above = { creatorId, role: { in: roleSchema.options.filter((other) => !covers(role, other)) } };
  await tx.apiKey.updateMany({ where: above, data: { role } });
  await tx.invitation.deleteMany({
    where: { ...(can(role, 'members:manage') ? above : { creatorId }), usedById: null },
  });
}
