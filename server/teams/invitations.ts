import type { Rows } from '@/server/db/database';
import type { TeamTables } from '@/server/db/team-db';
import type { Actor } from '@/server/protocol/actor';
import { newId } from '@/server/protocol/ids';
import { type Role, roleSchema } from '@/server/protocol/permissions';
import { found, Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import { type Access, holdMembership, requireCovering } from './access';
import { audit } from './audit';
import { storeMember } from './members';
import { hashToken, inDays, newToken, unexpired } from './tokens';

const INVITATION_DAYS = 7;

const PROBLEMS = {
  expired: 'This invitation has expired. Ask for a new one.',
  used: 'This invitation has been used. Ask for a new one.',
  unknown: 'This invitation was revoked, or the link is incomplete. Ask for a new one.',
};
type Problem = keyof typeof PROBLEMS;

export type InvitationPreview =
  { state: 'open'; teamName: string; role: Role } | { state: Problem; message: string };

type Store = Pick<Services, 'database'>;

/** A link that lets one person in. */
export function createInvitation({ publicUrl }: Pick<Services, 'publicUrl'>, access: Access, role: Role) {
  requireCovering(access, role);
  const token = newToken();
  const invitation = { id: newId('inv'), role, expiresAt: inDays(INVITATION_DAYS) };
  return access.db.transaction(async (tx) => {
    await holdMembership(access, tx);
    await tx.invitation.create({
      data: {
        ...invitation,
        teamId: access.db.teamId,
        creatorId: access.actor.id,
        tokenHash: hashToken(token),
      },
    });
    await audit(access, tx, 'invitation.created', { id: invitation.id, role });
    return { ...invitation, url: `${publicUrl}/invite/${token}` };
  });
}

export async function listInvitations(db: TeamTables) {
  const invitations = await db.invitation.findMany({
    where: { usedById: null, ...unexpired() },
    select: { id: true, role: true, creatorId: true, createdAt: true, expiresAt: true },
    orderBy: { createdAt: 'desc' },
  });
  return invitations.map((invitation) => ({ ...invitation, role: roleSchema.parse(invitation.role) }));
}

export function revokeInvitation(access: Access, id: string): Promise<void> {
  return access.db.transaction(async (tx) => {
    const where = { id, usedById: null };
    const role = roleSchema.parse(found(await tx.invitation.findFirst({ where }), `Invitation ${id}`).role);
    requireCovering(access, role);
    await tx.invitation.deleteMany({ where });
    await audit(access, tx, 'invitation.revoked', { id, role });
  });
}

/** To a member of its team, such as the one who used it, a link always leads into the team. */
export async function previewInvitation(
  { database }: Store,
  token: string,
  userId?: string,
): Promise<InvitationPreview> {
  const { invitation, membership } = await lookUp(database.installation, token, userId);
  if (!invitation) return { state: 'unknown', message: PROBLEMS.unknown };
  const problem = membership ? undefined : problemOf(invitation);
  if (problem) return { state: problem, message: PROBLEMS[problem] };
  return {
    state: 'open',
    teamName: invitation.team.name,
    role: roleSchema.parse((membership ?? invitation).role),
  };
}

export async function requireOpenInvitation(services: Store, token: string): Promise<void> {
  const preview = await previewInvitation(services, token);
  if (preview.state !== 'open') throw refusal(preview.state);
}

export async function acceptInvitation(
  services: Store,
  actor: Actor,
  token: string,
): Promise<{ teamId: string }> {
  const { installation } = services.database;
  return { teamId: await installation.$transaction((tx) => joinByInvitation(services, tx, actor, token)) };
}

/** `tx` is a transaction of the installation. A member keeps their role, and leaves the link unused. */
export async function joinByInvitation(
  { database }: Store,
  tx: TeamTables,
  actor: Actor,
  token: string,
): Promise<string> {
  const { invitation, membership } = await lookUp(tx, token, actor.id);
  if (!invitation) throw refusal('unknown');
  if (membership) return membership.teamId;
  const { id, teamId, role } = invitation;
  const claimed = await tx.invitation.updateMany({
    where: { id, usedById: null, ...unexpired() },
    data: { usedById: actor.id },
  });
  if (claimed.count === 0) throw refusal(problemOf(invitation) ?? 'used');
  await storeMember({ actor, db: database.team(teamId) }, tx, roleSchema.parse(role));
  return teamId;
}

async function lookUp(tables: Pick<TeamTables, 'invitation' | 'membership'>, token: string, userId?: string) {
  const invitation = await tables.invitation.findUnique({
    where: { tokenHash: hashToken(token) },
    include: { team: { select: { name: true } } },
  });
  const membership =
    invitation && userId
      ? await tables.membership.findFirst({ where: { teamId: invitation.teamId, userId } })
      : null;
  return { invitation, membership };
}

function problemOf({ usedById, expiresAt }: Rows.Invitation): Problem | undefined {
  if (usedById) return 'used';
  return expiresAt <= new Date() ? 'expired' : undefined;
}

function refusal(problem: Problem): Refusal {
  return new Refusal('not_found', PROBLEMS[problem]);
}
