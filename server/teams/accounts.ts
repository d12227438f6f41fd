import { isDuplicate } from '@/server/db/database';
import type { NewAccount } from '@/server/protocol/accounts';
import { newId } from '@/server/protocol/ids';
import { Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import { applyModelVariables } from './bootstrap';
import { joinByInvitation, requireOpenInvitation } from './invitations';
import { storeMember } from './members';
import { needsSetup, OPERATOR_ID, setupToken } from './operator';
import { hashPassword } from './passwords';
import { findFirstTeam, storeOwnedTeam } from './teams';
import type { Throttle } from './throttle';
import { hashToken } from './tokens';

interface Joined {
  userId: string;
  teamId: string;
}

/** How a new person gets a team: the one that invited them, or else a new one of their own. */
interface Entry {
  invitation?: string;
  teamName?: string;
}

/** Makes the first account, which is the operator and owns the first team. */
export async function setUp(
  services: Services,
  { token, teamName, name, email, password }: NewAccount & { token: string; teamName: string },
): Promise<Joined> {
  const { database } = services;
  const done = new Refusal('conflict', 'Deputree is already set up. Sign in instead.');
  if (!(await needsSetup(services))) throw done;
  if (hashToken(token) !== hashToken(setupToken(services))) {
    throw new Refusal(
      'forbidden',
      'This set-up link is wrong. Open the one that the server printed at start.',
    );
  }
  const actor = { id: OPERATOR_ID, name, email };
  const passwordHash = await hashPassword(password);
  const teamId = await database.installation
    .$transaction(async (tx) => {
      await tx.user.create({ data: { ...actor, passwordHash, isOperator: true } });
      const headless = await findFirstTeam(tx);
      if (!headless) return storeOwnedTeam(services, tx, actor, teamName);
      await tx.team.update({ where: { id: headless.id }, data: { name: teamName } });
      await storeMember({ actor, db: database.team(headless.id) }, tx, 'owner');
      return headless.id;
    })
    .catch((error: unknown) => Promise.reject(isDuplicate(error) ? done : error));
  await applyModelVariables(services);
  return { userId: OPERATOR_ID, teamId };
}

export async function signUp(
  services: Services,
  throttle: Throttle,
  { name, email, password, ...entry }: NewAccount & Entry,
): Promise<Joined> {
  if (entry.invitation) await requireOpenInvitation(services, entry.invitation);
  else if (!(await isSignUpOpen(services))) {
    throw new Refusal('forbidden', 'Signing up takes an invitation. Ask an admin of your team for a link.');
  }
  await throttle.signUp();
  return storeAccount(services, { name, email, passwordHash: await hashPassword(password) }, entry);
}

/** Never before set-up: the first account is the operator's. */
export async function isSignUpOpen(services: Pick<Services, 'config' | 'database'>): Promise<boolean> {
  return services.config.openSignUp && !(await needsSetup(services));
}

export async function storeAccount(
  services: Pick<Services, 'database'>,
  account: { name: string; email: string; passwordHash?: string; oidcSubject?: string },
  { invitation, teamName = `${account.name}'s team` }: Entry,
): Promise<Joined> {
  const actor = { id: newId('user'), name: account.name, email: account.email };
  try {
    return await services.database.installation.$transaction(async (tx) => {
      await tx.user.create({ data: { ...account, id: actor.id } });
      const teamId = invitation
        ? await joinByInvitation(services, tx, actor, invitation)
        : await storeOwnedTeam(services, tx, actor, teamName);
      return { userId: actor.id, teamId };
    });
  } catch (error) {
    if (!isDuplicate(error)) throw error;
    throw new Refusal('conflict', 'An account with this email address exists. Sign in instead.');
  }
}
