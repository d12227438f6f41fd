import { z } from 'zod';
import { linkDaysSchema, nameSchema } from '@/server/protocol/accounts';
import { roleSchema } from '@/server/protocol/permissions';
import { createApiKey, listApiKeys, revokeApiKey } from '@/server/teams/api-keys';
import { readAuditLog } from '@/server/teams/audit';
import { createInvitation, listInvitations, revokeInvitation } from '@/server/teams/invitations';
import { changeRole, listMembers, removeMember } from '@/server/teams/members';
import { createShareLink, listShareLinks, revokeShareLink } from '@/server/teams/share-links';
import { getTeam, renameTeam, setLinksEnabled } from '@/server/teams/teams';
import { router, teamProcedure } from '../trpc';

const byId = z.object({ id: z.string() });
const byUser = z.object({ userId: z.string() });
const bySession = z.object({ sessionId: z.string() });

const members = router({
  list: teamProcedure('read').query(({ ctx }) => listMembers(ctx.access.db)),
  changeRole: teamProcedure('members:manage')
    .input(byUser.extend({ role: roleSchema }))
    .mutation(({ ctx, input }) => changeRole(ctx.services, ctx.access, input.userId, input.role)),
  remove: teamProcedure('members:manage')
    .input(byUser)
    .mutation(({ ctx, input }) => removeMember(ctx.services, ctx.access, input.userId)),
  leave: teamProcedure('read').mutation(({ ctx }) =>
    removeMember(ctx.services, ctx.access, ctx.access.actor.id),
  ),
});

const invitations = router({
  list: teamProcedure('members:manage').query(({ ctx }) => listInvitations(ctx.access.db)),
  create: teamProcedure('members:manage')
    .input(z.object({ role: roleSchema }))
    .mutation(({ ctx, input }) => createInvitation(ctx.services, ctx.access, input.role)),
  revoke: teamProcedure('members:manage')
    .input(byId)
    .mutation(({ ctx, input }) => revokeInvitation(ctx.access, input.id)),
});

const apiKeys = router({
  list: teamProcedure('keys:manage').query(({ ctx }) => listApiKeys(ctx.access.db)),
  create: teamProcedure('keys:manage')
    .input(z.object({ name: nameSchema, role: roleSchema, isOperator: z.boolean().default(false) }))
    .mutation(({ ctx, input }) => createApiKey(ctx.access, input)),
  revoke: teamProcedure('keys:manage')
    .input(byId)
    .mutation(({ ctx, input }) => revokeApiKey(ctx.services, ctx.access, input.id)),
});

const shareLinks = router({
  list: teamProcedure('read')
    .input(bySession)
    .query(({ ctx, input }) => listShareLinks(ctx.access.db, input.sessionId)),
  create: teamProcedure('sessions:run')
    .input(bySession.extend({ expiresInDays: linkDaysSchema.optional() }))
    .mutation(({ ctx, input }) => createShareLink(ctx.services, ctx.access, input.sessionId, input)),
  revoke: teamProcedure('sessions:run')
    .input(bySession.extend(byId.shape))
    .mutation(({ ctx, input }) => revokeShareLink(ctx.services, ctx.access, input.sessionId, input.id)),
});

export const teamRouter = router({
  get: teamProcedure('read').query(({ ctx }) => getTeam(ctx.access)),
  rename: teamProcedure('team:manage')
    .input(z.object({ name: nameSchema }))
    .mutation(({ ctx, input }) => renameTeam(ctx.access, input.name)),
  setLinksEnabled: teamProcedure('team:manage')
    .input(z.object({ enabled: z.boolean() }))
    .mutation(({ ctx, input }) => setLinksEnabled(ctx.services, ctx.access, input.enabled)),
  auditLog: teamProcedure('audit:read')
    .input(z.object({ cursor: z.int32().nullish(), limit: z.int().min(1).max(200).default(50) }).prefault({}))
    .query(({ ctx, input }) => readAuditLog(ctx.access.db, input)),
  members,
  invitations,
  apiKeys,
  shareLinks,
});
