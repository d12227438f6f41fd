import { z } from 'zod';
import { lineUpTo } from './limits';

/** The browser names its team in this header of each tRPC call. */
export const TEAM_HEADER = 'x-deputree-team';

export const MIN_PASSWORD_LENGTH = 8;
const MAX_PASSWORD_LENGTH = 1024;

export const nameSchema = lineUpTo(100);
export const emailSchema = z
  .string()
  .trim()
  .toLowerCase()
  .max(254)
  .regex(z.regexes.html5Email, 'Must be an email address');

/** A password that is being checked, to which the rules for choosing one don't apply. */
export const passwordSchema = z.string().max(MAX_PASSWORD_LENGTH);
export const newPasswordSchema = passwordSchema.min(
  MIN_PASSWORD_LENGTH,
  `Must have at least ${MIN_PASSWORD_LENGTH} characters`,
);

export const newAccountSchema = z.object({
  name: nameSchema,
  email: emailSchema,
  password: newPasswordSchema,
});
export type NewAccount = z.infer<typeof newAccountSchema>;

/** The secret part of a link. */
export const tokenSchema = z.string().max(200);

export const DEFAULT_LINK_DAYS = 7;
export const linkDaysSchema = z.number().positive().max(365);

const SIGN_IN_PROBLEMS = {
  CredentialsSignin: 'The email address or the password is wrong.',
  TooManyAttempts: 'Too many attempts. Wait 15 minutes, then try again.',
  InvitationNeeded: 'You have no account here yet. Ask an admin of your team for an invitation link.',
  EmailMissing: 'Your identity provider gave no email address for you. Ask its administrator to share it.',
  EmailTaken:
    'An account with your email address exists, and your identity provider has not confirmed that it is yours. Sign in the way you did before.',
  Unavailable: "Signing in failed. Try again; if it fails again, the server's log has the details.",
};
export type SignInProblem = keyof typeof SIGN_IN_PROBLEMS;

/** What to show for next-auth's `error`. That comes from the address bar, so it is never shown itself. */
export function signInMessage(error: string): string {
  return new Map(Object.entries(SIGN_IN_PROBLEMS)).get(error) ?? SIGN_IN_PROBLEMS.Unavailable;
}
