import { describe, expect, it } from 'vitest';
import { accessFromCookies } from '@/server/api/auth/identify';
import { DATABASES } from '@/test/databases';
import { addPerson } from '@/test/people';
import { accessFromKey, createApiKey } from './api-keys';
import { createInvitation } from './invitations';
import { removeMember } from './members';
import { refusalOf, startInstallation, tokenOf, watchAccessChanges } from './testing/installation';

async function teamOfTwo(kind, secondRole) {
  const app = await startInstallation(kind);
  const owner = await addPerson(app, { name: 'Owner' });
  const second = await addPerson(app, { name: 'Second', role: secondRole });
  const accessOf = ({ cookie, teamId }) => accessFromCookies(app.services, { headers: { cookie } }, teamId);
  return { app, owner, second, accessOf, changes: watchAccessChanges(app, owner.teamId) };
}

describe.each(DATABASES)('a team on %s', (kind) => {
  it('keeps admins from touching or making owners, by any route', async () => {
    const { owner, second: admin } = await teamOfTwo(kind, 'admin');
    const { members, invitations, apiKeys } = admin.trpc.team;
    const ownersKey = await owner.trpc.team.apiKeys.create.mutate({ name: 'CI', role: 'owner' });
    const ownersInvitation = await owner.trpc.team.invitations.create.mutate({ role: 'owner' });

    const attempts = [
      members.changeRole.mutate({ userId: admin.id, role: 'owner' }),
      members.changeRole.mutate({ userId: owner.id, role: 'viewer' }),
      members.remove.mutate({ userId: owner.id }),
      invitations.create.mutate({ role: 'owner' }),
      invitations.revoke.mutate(ownersInvitation),
      apiKeys.create.mutate({ name: 'Mine', role: 'owner' }),
      apiKeys.create.mutate({ name: 'Mine', role: 'admin', isOperator: true }),
      apiKeys.revoke.mutate(ownersKey),
    ];
    for (const refusal of await Promise.all(attempts.map(refusalOf))) expect(refusal).toMatch(/^FORBIDDEN/);
    expect(await members.list.query()).toMatchObject([{ role: 'owner' }, { role: 'admin' }]);
  });

  it('keeps its last owner, even when two leave at once', async () => {
    const { app, owner, second, accessOf } = await teamOfTwo(kind, 'owner');
    const both = await Promise.all([owner, second].map(accessOf));
    const outcomes = await Promise.allSettled(
      both.map((access) => removeMember(app.services, access, access.actor.id)),
    );
    expect(outcomes.map(({ status }) => status).toSorted()).toEqual(['fulfilled', 'rejected']);

    const { id, trpc } = outcomes[0].status === 'rejected' ? owner : second;
    expect(await refusalOf(trpc.team.members.leave.mutate())).toMatch(/^CONFLICT: A team needs an owner/);
    expect(await refusalOf(trpc.team.members.changeRole.mutate({ userId: id, role: 'admin' }))).toMatch(
      /^CONFLICT/,
    );
  });

  it('lowers what a person handed out with their role, and ends it with their membership', async () => {
    const { app, owner, second: admin, accessOf, changes } = await teamOfTwo(kind, 'admin');
    const { key } = await admin.trpc.team.apiKeys.create.mutate({ name: 'CI', role: 'admin' });
    const token = tokenOf((await admin.trpc.team.invitations.create.mutate({ role: 'viewer' })).url);
    const streams = [await accessOf(admin), await accessFromKey(app.services, key)];
    const validity = () => Promise.all(streams.map((stream) => stream.isStillValid()));

    await owner.trpc.team.members.changeRole.mutate({ userId: admin.id, role: 'member' });
    expect((await accessFromKey(app.services, key)).role).toBe('member');
    expect((await app.stranger.account.invitation.query({ token })).state).toBe('unknown');
    expect(await refusalOf(admin.trpc.team.apiKeys.list.query())).toMatch(/^FORBIDDEN/);
    expect(await validity()).toEqual([true, true]);
    // Requests that were already under way when the role changed.
    const refused = { code: 'forbidden' };
    await expect(createInvitation(app.services, streams[0], 'admin')).rejects.toMatchObject(refused);
    await expect(
      createApiKey(streams[0], { name: 'Late', role: 'admin', isOperator: false }),
    ).rejects.toMatchObject(refused);

    await owner.trpc.team.members.remove.mutate({ userId: admin.id });
    expect(await validity()).toEqual([false, false]);
    expect(await refusalOf(admin.trpc.team.get.query())).toMatch(/^NOT_FOUND/);
    expect(changes).toHaveLength(2);
  });

  it('shows a key once, and audits each administrative act', async () => {
    const { app, owner, second, changes } = await teamOfTwo(kind, 'viewer');
    const { team } = owner.trpc;
    await team.rename.mutate({ name: 'Renamed' });
    const { id, key } = await team.apiKeys.create.mutate({ name: 'CI', role: 'member' });
    expect(await team.apiKeys.list.query()).toMatchObject([{ id, role: 'member', hint: key.slice(-4) }]);
    const stream = await accessFromKey(app.services, key);
    await team.apiKeys.revoke.mutate({ id });
    expect([await stream.isStillValid(), changes.length, await team.apiKeys.list.query()]).toEqual([
      false,
      1,
      [],
    ]);
    await team.invitations.revoke.mutate(await team.invitations.create.mutate({ role: 'member' }));
    await second.trpc.team.members.leave.mutate();

    const first = await team.auditLog.query({ limit: 3 });
    const last = await team.auditLog.query({ limit: 3, cursor: first.nextCursor });
    expect(
      [...first.entries, ...last.entries].map(({ actorName, action }) => `${actorName} ${action}`),
    ).toEqual([
      'Second member.left',
      'Owner invitation.revoked',
      'Owner invitation.created',
      'Owner key.revoked',
      'Owner key.created',
      'Owner team.renamed',
    ]);
    expect(last.nextCursor).toBeNull();
    expect(JSON.stringify([first, last, await app.tables.apiKey.findMany()])).not.toContain(key);
  });
});
