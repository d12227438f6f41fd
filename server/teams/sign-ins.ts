import type { Actor } from '@/server/protocol/actor';
import { roleSchema } from '@/server/protocol/permissions';
import { found, Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import type { Access } from './access';
import { inDays, newToken, unexpired } from './tokens';

export const SIGN_IN_DAYS = 30;

/** What a sign-in cookie holds. */
export interface SignIn {
  userId: string;
  signInId: string;
}

/** Someone who is signed in. */
export interface Person extends SignIn {
  actor: Required<Actor>;
  isOperator: boolean;
  hasPassword: boolean;
}

type Store = Pick<Services, 'database'>;

/** `proof` is what the person was checked against. If that has been replaced meanwhile, nothing starts. */
export function startSignIn(
  { database }: Store,
  userId: string,
  proof: { passwordHash: string } | { oidcSubject: string },
): Promise<SignIn | undefined> {
  return database.installation.$transaction(async (tx) => {
    // Writing the row locks it against a password change, which has to see this sign-in to end it.
    const { count } = await tx.user.updateMany({ where: { id: userId, ...proof }, data: proof });
    if (count === 0) return undefined;
    const signInId = newToken();
    await tx.signIn.deleteMany({ where: { userId, NOT: unexpired() } });
    await tx.signIn.create({ data: { id: signInId, userId, expiresAt: inDays(SIGN_IN_DAYS) } });
    return { userId, signInId };
  });
}

export async function endSignIn(services: Pick<Services, 'database' | 'bus'>, { userId, signInId }: SignIn) {
  await services.database.installation.user.update({
    where: { id: userId },
    data: { signIns: { deleteMany: { id: signInId } } },
  });
  await recheckStreams(services, userId);
}

/** Call it once some of a person's sign-ins have ended, to close the streams that rest on them. */
export async function recheckStreams({ database, bus }: Pick<Services, 'database' | 'bus'>, userId: string) {
  const memberships = await database.installation.membership.findMany({ where: { userId } });
  for (const { teamId } of memberships) bus.tellTeam(teamId, { type: 'access_changed' });
}

function signedIn({ userId, signInId }: SignIn) {
  return { id: userId, signIns: { some: { id: signInId, ...unexpired() } } };
}

export async function findPerson({ database }: Store, signIn: SignIn): Promise<Person | undefined> {
  const user = await database.installation.user.findFirst({ where: signedIn(signIn) });
  if (!user) return undefined;
  const { id, name, email, isOperator, passwordHash } = user;
  return { ...signIn, actor: { id, name, email }, isOperator, hasPassword: passwordHash !== null };
}

export function requirePerson(person: Person | undefined): Person {
  if (!person) throw new Refusal('unauthenticated', 'Sign in first.');
  return person;
}

export async function accessOfPerson({ database }: Store, person: Person, teamId: string): Promise<Access> {
  const findMembership = () =>
    database.installation.membership.findFirst({ where: { teamId, user: signedIn(person) } });
  const { role } = found(await findMembership(), 'The team');
  return {
    actor: person.actor,
    role: roleSchema.parse(role),
    isOperator: person.isOperator,
    db: database.team(teamId),
    isStillValid: async () => (await findMembership()) !== null,
  };
}
