import { describe, expect, it } from 'vitest';
import { accessFromCookies } from '@/server/api/auth/identify';
import { DATABASES } from '@/test/databases';
import { addPerson, PASSWORD, signIn, trpcClient } from '@/test/people';
import { signInWithPassword } from './credentials';
import { refusalOf, startInstallation, tokenOf, watchAccessChanges } from './testing/installation';

const NEW_PASSWORD = 'another good password';
const newcomer = (name) => ({ name, email: `${name}@example.com`, password: PASSWORD });

describe.each(DATABASES)('accounts on %s', (kind) => {
  it('lets one person in by each invitation, and says why a link no longer works', async () => {
    const app = await startInstallation(kind);
    const { account } = app.stranger;
    const { trpc: owner, teamId } = await addPerson(app);
    const invite = async () => {
      const { id, url } = await owner.team.invitations.create.mutate({ role: 'member' });
      return { id, token: tokenOf(url) };
    };
    const [used, expired, revoked] = [await invite(), await invite(), await invite()];
    const stateOf = async ({ token }) => (await account.invitation.query({ token })).state;
    const signUp = (name, invitation) => refusalOf(account.signUp.mutate({ ...newcomer(name), invitation }));

    expect(await signUp('a', undefined)).toMatch(/^FORBIDDEN: Signing up takes an invitation/);
    expect(await account.invitation.query(used)).toEqual({
      state: 'open',
      teamName: 'Test team',
      role: 'member',
    });
    const outcomes = await Promise.all([signUp('a', used.token), signUp('b', used.token)]);
    expect(outcomes.toSorted()).toEqual([
      'NOT_FOUND: This invitation has been used. Ask for a new one.',
      'not refused',
    ]);
    expect(await app.tables.user.count()).toBe(2);
    expect(await app.tables.membership.count({ where: { teamId, role: 'member' } })).toBe(1);

    await app.tables.invitation.update({ where: { id: expired.id }, data: { expiresAt: new Date(0) } });
    await owner.team.invitations.revoke.mutate(revoked);
    expect(await Promise.all([used, expired, revoked].map(stateOf))).toEqual(['used', 'expired', 'unknown']);
    expect(await signUp('c', expired.token)).toMatch(/has expired/);
    expect(await owner.team.invitations.list.query()).toEqual([]);

    const open = await invite();
    const guest = await addPerson(app, { teamId: 'new' });
    expect(await refusalOf(guest.trpc.account.acceptInvitation.mutate(expired))).toMatch(/has expired/);
    // A member who tries the link keeps their role, and doesn't use it up.
    expect(await owner.account.acceptInvitation.mutate(open)).toEqual({ teamId });
    expect((await owner.team.get.query()).role).toBe('owner');
    expect(await guest.trpc.account.acceptInvitation.mutate(open)).toEqual({ teamId });
    expect((await guest.trpc.account.me.query()).teams.map(({ role }) => role)).toEqual(['owner', 'member']);
    expect(await refusalOf(guest.trpc.account.createTeam.mutate({ name: 'Mine' }))).toMatch(/^FORBIDDEN/);
  });

  it('gives each person a team of their own where sign-up is open', async () => {
    const app = await startInstallation(kind, { DEPUTREE_OPEN_SIGN_UP: 'true' });
    const operator = await addPerson(app, { isOperator: true });
    const signUp = (changes) => app.stranger.account.signUp.mutate({ ...newcomer('Robin'), ...changes });

    const { teamId } = await signUp({});
    const { cookie } = await signIn(app.url, 'robin@example.com');
    const robin = trpcClient(app.url, { cookie });
    const second = await robin.account.createTeam.mutate({ name: 'Second' });
    expect(await robin.account.me.query()).toMatchObject({
      user: { name: 'Robin', email: 'robin@example.com', isOperator: false },
      teams: [
        { id: teamId, name: "Robin's team", role: 'owner' },
        { ...second, role: 'owner' },
      ],
    });
    expect(await refusalOf(signUp({ email: 'ROBIN@example.com' }))).toMatch(/^CONFLICT/);
    expect(await refusalOf(signUp({ password: 'short' }))).toMatch(/^BAD_REQUEST.*at least 8 characters/);

    const getTeam = (id) => refusalOf(trpcClient(app.url, { cookie, teamId: id }).team.get.query());
    expect(await getTeam(operator.teamId)).toBe('NOT_FOUND: The team was not found.');
    expect(await getTeam('team_missing')).toBe('NOT_FOUND: The team was not found.');
  });

  it('ends other sign-ins when the password changes, and this one on signing out', async () => {
    const app = await startInstallation(kind);
    const { trpc, email, teamId, browser, cookie } = await addPerson(app);
    const elsewhere = await signIn(app.url, email);
    const stream = await accessFromCookies(app.services, { headers: { cookie: elsewhere.cookie } }, teamId);
    const changes = watchAccessChanges(app, teamId);
    const change = (currentPassword) =>
      trpc.account.changePassword.mutate({ currentPassword, newPassword: NEW_PASSWORD });

    expect(await refusalOf(change('wrong'))).toBe('BAD_REQUEST: The current password is wrong.');
    expect(await stream.isStillValid()).toBe(true);
    await change(PASSWORD);
    expect([await stream.isStillValid(), changes.length]).toEqual([false, 1]);
    expect(await (await elsewhere.browser.visit('/api/auth/session')).json()).toEqual({});
    expect(await (await browser.visit('/api/auth/session')).json()).toMatchObject({ user: { email } });
    expect((await signIn(app.url, email, NEW_PASSWORD)).error).toBeNull();

    await browser.postAuth('signout');
    expect(await refusalOf(trpcClient(app.url, { cookie }).account.me.query())).toBe(
      'UNAUTHORIZED: Sign in first.',
    );
    expect(changes).toHaveLength(2);
  });

  it('starts no sign-in on a password that was changed while it was being checked', async () => {
    const app = await startInstallation(kind);
    const { trpc, email } = await addPerson(app);
    async function guess(_email, isRight) {
      expect(await isRight()).toBe(true);
      await trpc.account.changePassword.mutate({ currentPassword: PASSWORD, newPassword: NEW_PASSWORD });
      return true;
    }
    expect(await signInWithPassword(app.services, { guess }, { email, password: PASSWORD })).toBeUndefined();
  });

  it("resets a password once, by the operator's latest link", async () => {
    const app = await startInstallation(kind);
    const [operator, owner] = [
      await addPerson(app, { isOperator: true }),
      await addPerson(app, { teamId: 'new' }),
    ];
    const { email } = owner;
    const issue = async ({ trpc }) => tokenOf((await trpc.account.issuePasswordReset.mutate({ email })).url);
    const reset = (token) => app.stranger.account.resetPassword.mutate({ token, password: NEW_PASSWORD });

    expect(await refusalOf(issue(owner))).toMatch(/^FORBIDDEN/);
    const expired = await issue(operator);
    await app.tables.passwordReset.updateMany({ data: { expiresAt: new Date(0) } });
    expect(await refusalOf(reset(expired))).toMatch(/has expired or was used/);
    const [replaced, latest] = [await issue(operator), await issue(operator)];
    expect((await owner.trpc.team.auditLog.query()).entries[0]).toMatchObject({
      action: 'password.reset_issued',
      actorId: operator.id,
    });

    expect(await refusalOf(reset(replaced))).toMatch(/has expired or was used/);
    expect(await reset(latest)).toEqual({ email });
    expect(await refusalOf(reset(latest))).toMatch(/has expired or was used/);
    expect(await refusalOf(owner.trpc.account.me.query())).toMatch(/^UNAUTHORIZED/);
    expect((await signIn(app.url, email, NEW_PASSWORD)).error).toBeNull();
  });
});
