import { describe, expect, it } from 'vitest';
import { refusalOf, tokenOf } from '@/server/teams/testing/installation';
import { DATABASES } from '@/test/databases';
import { addPerson, signIn } from '@/test/people';
import { startWithIdentityProvider } from './testing/identity-provider';

const ROBIN = { sub: 'robin', name: 'Robin', email: 'Robin@example.com', email_verified: true };

describe.each(DATABASES)('single sign-on on %s', (kind) => {
  it('needs an invitation the first time, and knows the person by their subject afterwards', async () => {
    const { app, signInAs } = await startWithIdentityProvider(kind);
    const owner = await addPerson(app);
    const refused = await signInAs(ROBIN);
    expect(refused.page).toBe('/sign-in?error=InvitationNeeded');
    expect(await refusalOf(refused.trpc.account.me.query())).toMatch(/^UNAUTHORIZED/);

    const token = tokenOf((await owner.trpc.team.invitations.create.mutate({ role: 'viewer' })).url);
    const { page, trpc } = await signInAs(ROBIN, `/invite/${token}`);
    expect(page).toBe(`/invite/${token}`);
    expect((await trpc.account.invitation.query({ token })).state).toBe('open');
    expect(await trpc.account.acceptInvitation.mutate({ token })).toEqual({ teamId: owner.teamId });
    const me = await trpc.account.me.query();
    expect(me).toMatchObject({
      user: { name: 'Robin', email: 'robin@example.com', hasPassword: false },
      teams: [{ id: owner.teamId, role: 'viewer' }],
    });

    const later = await signInAs({ ...ROBIN, email: 'renamed@example.com' });
    expect(await later.trpc.account.me.query()).toEqual(me);
    const second = await signInAs({ sub: 'second', email: 'second@example.com' }, `/invite/${token}`);
    expect(second.page).toBe('/sign-in?error=InvitationNeeded');
    expect((await signIn(app.url, 'robin@example.com', '')).error).toBe('CredentialsSignin');
  });

  it('links an account only by a verified address, and then shuts out whoever made it', async () => {
    const { app, signInAs } = await startWithIdentityProvider(kind);
    const [operator, { id, email, trpc }] = [
      await addPerson(app, { isOperator: true }),
      await addPerson(app),
    ];

    for (const email_verified of [false, 'false', undefined]) {
      expect((await signInAs({ sub: 'other', email, email_verified })).page).toBe(
        '/sign-in?error=EmailTaken',
      );
    }
    const linked = await signInAs({ ...ROBIN, email });
    expect((await linked.trpc.account.me.query()).user).toMatchObject({ id, hasPassword: false });
    expect(await refusalOf(trpc.account.me.query())).toMatch(/^UNAUTHORIZED/);
    expect((await signInAs({ ...ROBIN, sub: 'other', email })).page).toBe('/sign-in?error=EmailTaken');

    await signInAs({ ...ROBIN, sub: 'operator', email: operator.email });
    expect((await operator.trpc.account.me.query()).user.hasPassword).toBe(true);
  });

  it('lets anyone with an address in where sign-up is open, but never before set-up', async () => {
    const { app, signInAs } = await startWithIdentityProvider(kind, { DEPUTREE_OPEN_SIGN_UP: 'true' });
    expect((await signInAs(ROBIN)).page).toBe('/sign-in?error=InvitationNeeded');
    await addPerson(app, { isOperator: true });
    expect((await signInAs({ sub: 'nameless' })).page).toBe('/sign-in?error=EmailMissing');
    const { trpc } = await signInAs(ROBIN);
    expect((await trpc.account.me.query()).teams).toMatchObject([{ name: "Robin's team", role: 'owner' }]);
  });
});
