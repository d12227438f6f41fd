import { z } from 'zod';
import {
  emailSchema,
  nameSchema,
  newAccountSchema,
  newPasswordSchema,
  passwordSchema,
  tokenSchema,
} from '@/server/protocol/accounts';
import { isSignUpOpen, setUp, signUp } from '@/server/teams/accounts';
import { changePassword, issuePasswordReset, resetPassword } from '@/server/teams/credentials';
import { acceptInvitation, previewInvitation } from '@/server/teams/invitations';
import { needsSetup } from '@/server/teams/operator';
import { canCreateTeam, createOwnTeam, listTeamsOf } from '@/server/teams/teams';
import { personProcedure, publicProcedure, router } from '../trpc';

const byToken = z.object({ token: tokenSchema });

/** None of these signs anyone in: the page does that next, through next-auth. */
export const accountRouter = router({
  status: publicProcedure.query(async ({ ctx: { services } }) => ({
    needsSetup: await needsSetup(services),
    openSignUp: await isSignUpOpen(services),
    oidc: services.config.oidc !== undefined,
  })),

  setUp: publicProcedure
    .input(newAccountSchema.extend({ token: tokenSchema, teamName: nameSchema }))
    .mutation(({ ctx, input }) => setUp(ctx.services, input)),

  signUp: publicProcedure
    .input(newAccountSchema.extend({ invitation: tokenSchema.optional(), teamName: nameSchema.optional() }))
    .mutation(({ ctx, input }) => signUp(ctx.services, ctx.throttle, input)),

  invitation: publicProcedure
    .input(byToken)
    .query(async ({ ctx, input }) =>
      previewInvitation(ctx.services, input.token, (await ctx.person())?.userId),
    ),

  acceptInvitation: personProcedure
    .input(byToken)
    .mutation(({ ctx, input }) => acceptInvitation(ctx.services, ctx.person.actor, input.token)),

  me: personProcedure.query(async ({ ctx: { services, person } }) => ({
    user: { ...person.actor, isOperator: person.isOperator, hasPassword: person.hasPassword },
    teams: await listTeamsOf(services, person.userId),
    canCreateTeam: canCreateTeam(services, person),
    shell: services.sandboxes.shell,
  })),

  changePassword: personProcedure
    .input(z.object({ currentPassword: passwordSchema, newPassword: newPasswordSchema }))
    .mutation(({ ctx, input }) => changePassword(ctx.services, ctx.throttle, ctx.person, input)),

  resetPassword: publicProcedure
    .input(byToken.extend({ password: newPasswordSchema }))
    .mutation(({ ctx, input }) => resetPassword(ctx.services, input.token, input.password)),

  issuePasswordReset: personProcedure
    .input(z.object({ email: emailSchema }))
    .mutation(({ ctx, input }) => issuePasswordReset(ctx.services, ctx.person, input.email)),

  createTeam: personProcedure
    .input(z.object({ name: nameSchema }))
    .mutation(({ ctx, input }) => createOwnTeam(ctx.services, ctx.person, input.name)),
});
