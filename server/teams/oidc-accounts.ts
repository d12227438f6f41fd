import { z } from 'zod';
import { emailSchema, nameSchema, type SignInProblem } from '@/server/protocol/accounts';
import type { Services } from '@/server/services';
import { isSignUpOpen, storeAccount } from './accounts';
import { previewInvitation } from './invitations';
import { recheckStreams } from './sign-ins';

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

/** The account of someone whom the identity provider vouches for, linked or made if need be. */
export async function resolveOidcAccount(
  services: Services,
  issuer: string,
  profile: unknown,
  invitation: string | undefined,
): Promise<{ userId: string } | { problem: SignInProblem }> {
  const users = services.database.installation.user;
  const { sub, email, email_verified: isVerified, name } = claimsSchema.parse(profile);
  const oidcSubject = `${issuer} ${sub}`;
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
