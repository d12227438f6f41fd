import { z } from 'zod';
import { emailSchema, nameSchema, type SignInProblem } from '@/server/protocol/accounts';
import type { Services } from '@/server/services';
import { isSignUpOpen, storeAccount } from './accounts';
import { previewInvitation } from './invitations';
import { recheckStreams, type SignIn, startSignIn } from './sign-ins';

const claimsSchema = z.object({
  sub: z.string(),
  email: emailSchema.optional().catch(undefined),
  // Some providers send it as a string.
  email_verified: z
    .unknown()
    .optional()
    .transform((value) => value === true || value === 'true'),
  name: nameSchema.optional().catch(undefined),
});

type Identity = z.infer<typeof claimsSchema> & { issuer: string; oidcSubject: string };
type TurnedAway = { problem: SignInProblem };

/** For someone whom the identity provider vouches for. Their account is linked or made if need be. */
export async function signInWithOidc(
  services: Services,
  issuer: string,
  profile: unknown,
  invitation: string | undefined,
): Promise<SignIn | TurnedAway> {
  const claims = claimsSchema.parse(profile);
  const oidcSubject = `${issuer} ${claims.sub}`;
  const account = await resolveAccount(services, { ...claims, issuer, oidcSubject }, invitation);
  if ('problem' in account) return account;
  return (await startSignIn(services, account.userId, { oidcSubject })) ?? { problem: 'Unavailable' };
}

async function resolveAccount(
  services: Services,
  { issuer, oidcSubject, email, email_verified: isVerified, name }: Identity,
  invitation: string | undefined,
): Promise<{ userId: string } | TurnedAway> {
  const users = services.database.installation.user;
  const linked = await users.findUnique({ where: { oidcSubject } });
  if (linked) return { userId: linked.id };
  if (!email) return { problem: 'EmailMissing' };

  const namesake = await users.findUnique({ where: { email } });
  if (namesake) {
    if (!isVerified || namesake.oidcSubject?.startsWith(`${issuer} `)) return { problem: 'EmailTaken' };
    // Nobody checked the address when the account was made, so whoever made it may have been lying in wait.
    const lockOut = { passwordHash: null, signIns: { deleteMany: {} }, passwordResets: { deleteMany: {} } };
    await users.update({
      where: { id: namesake.id },
      data: { oidcSubject, ...(!namesake.isOperator && lockOut) },
    });
    await recheckStreams(services, namesake.id);
    return { userId: namesake.id };
  }

  const isInvited =
    invitation !== undefined && (await previewInvitation(services, invitation)).state === 'open';
  if (!isInvited && !(await isSignUpOpen(services))) return { problem: 'InvitationNeeded' };
  const account = { email, oidcSubject, name: name ?? email.slice(0, email.indexOf('@')) };
  return storeAccount(services, account, isInvited ? { invitation } : {});
}
