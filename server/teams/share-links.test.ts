import { describe, expect, it } from 'vitest';
import { accessFromCookies } from '@/server/api/auth/identify';
import { readEvents, readSnapshot } from '@/server/db/log/reading';
import { call } from '@/server/models/scripted/script';
import { sessionOptionsSchema } from '@/server/protocol/session-settings';
import { EMPTY_SNAPSHOT, SessionTree } from '@/server/protocol/session-tree';
import { startSession } from '@/server/sessions/start-session';
import { startApp } from '@/test/app';
import { DATABASES } from '@/test/databases';
import { addPerson, trpcClient } from '@/test/people';
import { openShareLink } from './share-links';
import { sharedEvent, sharedSnapshot } from './shared-view';
import { refusalOf, tokenOf, watchAccessChanges } from './testing/installation';

const LONG_ANSWER = 'finding '.repeat(5000);

function script({ task, round }) {
  if (task.includes('Fail')) return { status: 401, message: 'Account 4711 is suspended' };
  if (task.includes('Investigate')) return { text: LONG_ANSWER, chunks: 1 };
  const delegation = { description: 'Look into it', prompt: 'Investigate', run_in_background: false };
  return round === 0 ? call('agent', delegation) : 'All done';
}

async function sharingTeam(database) {
  const app = await startApp({ script, database });
  const { services } = app;
  const owner = await addPerson(app);
  const access = await accessFromCookies(services, { headers: { cookie: owner.cookie } }, owner.teamId);

  async function runSession(text) {
    const { id } = await startSession(services, access, {
      profile: { ref: 'builtin/coordinator' },
      options: sessionOptionsSchema.parse({}),
      headless: false,
      budget: { tokens: 987_654_321, cost: null },
      commands: [{ type: 'message', text }],
    });
    const lastEvent = async () => (await readEvents(access.db, id, { order: 'desc', limit: 1 }))[0];
    await expect
      .poll(lastEvent)
      .toMatchObject({ type: 'session.status', status: expect.stringMatching(/idle|held/) });
    return id;
  }
  async function share(sessionId, { trpc } = owner) {
    const link = await trpc.team.shareLinks.create.mutate({ sessionId });
    return { ...link, sessionId, token: tokenOf(link.url) };
  }
  return { app, services, owner, access, runSession, share, shared: trpcClient(services.publicUrl).shared };
}

describe.each(DATABASES)('a shared link on %s', (kind) => {
  it('shows its session to a stranger, and nothing of any other', async () => {
    const { access, runSession, share, shared } = await sharingTeam(kind);
    const [sessionId, otherId] = await Promise.all([runSession('Delegate'), runSession('Delegate too')]);
    const { token } = await share(sessionId);

    const { title, snapshot } = await shared.session.query({ token });
    expect([title, snapshot.threads.length]).toEqual(['Delegate', 2]);
    const threadId = snapshot.threads.find((thread) => thread.parentId === null).id;
    const page = (query) => shared.transcript.query({ token, threadId, order: 'asc', limit: 500, ...query });
    const whole = await page({});
    expect(whole.map(({ seq }) => seq)).toEqual(
      (await readEvents(access.db, sessionId, { threadId })).map(({ seq }) => seq),
    );
    const latest = (await page({ order: 'desc', limit: 3 })).reverse();
    const earlier = await page({ beforeSeq: latest[0].seq });
    expect([...earlier, ...latest]).toEqual(whole);
    expect(await shared.events.query({ token, seqs: [1] })).toEqual([whole[0]]);

    const artifactOf = (id) =>
      access.db.artifact.findFirstOrThrow({ where: { sessionId: id }, select: { id: true } });
    expect(await shared.artifact.query({ token, ...(await artifactOf(sessionId)) })).toContain(
      LONG_ANSWER.trim(),
    );
    expect(await refusalOf(shared.artifact.query({ token, ...(await artifactOf(otherId)) }))).toMatch(
      /^NOT_FOUND/,
    );
    const otherThread = (await readSnapshot(access.db, otherId)).threads[0].id;
    await expect(page({ threadId: otherThread })).rejects.toThrow('was not found');
  });

  it("folds to the shared snapshot, and hides people's details, the budget and the provider's errors", async () => {
    const { owner, access, runSession } = await sharingTeam(kind);
    const logs = [];
    for (const text of ['Delegate', 'Fail'])
      logs.push(await readEvents(access.db, await runSession(text), {}));

    for (const events of logs) {
      const [members, holders] = [EMPTY_SNAPSHOT, sharedSnapshot(EMPTY_SNAPSHOT)].map(
        (start) => new SessionTree(start),
      );
      for (const event of events) {
        members.apply(event);
        holders.apply(sharedEvent(event));
        expect(holders.snapshot()).toEqual(sharedSnapshot(members.snapshot()));
      }
    }
    const reply = logs[0].find((event) => event.type === 'model.replied');
    const events = [...logs.flat(), { ...reply, replay: { providerId: 'prov_1', data: 'signed-reasoning' } }];
    for (const hidden of [owner.email, owner.id, '987654321', 'Account 4711', 'signed-reasoning']) {
      expect(JSON.stringify(events)).toContain(hidden);
      expect(JSON.stringify(events.map(sharedEvent))).not.toContain(hidden);
    }
  });

  it('dies when it is revoked, expires, loses its maker or links are turned off', async () => {
    const { app, services, owner, access, runSession, share, shared } = await sharingTeam(kind);
    const { team } = owner.trpc;
    const member = await addPerson(app, { role: 'member' });
    const sessionId = await runSession('Fail');
    const changes = watchAccessChanges(app, owner.teamId);
    const endings = [
      [owner, (link) => team.shareLinks.revoke.mutate(link)],
      [owner, ({ id }) => access.db.shareLink.update({ where: { id }, data: { expiresAt: new Date(0) } })],
      [member, () => team.members.remove.mutate({ userId: member.id })],
      [
        owner,
        async () => {
          await team.setLinksEnabled.mutate({ enabled: false });
          expect(await refusalOf(share(sessionId))).toMatch(/^FORBIDDEN: Shared links are off/);
          await team.setLinksEnabled.mutate({ enabled: true });
        },
      ],
    ];

    for (const [maker, end] of endings) {
      const link = await share(sessionId, maker);
      const stream = await openShareLink(services, link.token);
      expect(await team.shareLinks.list.query({ sessionId })).toMatchObject([{ id: link.id }]);
      expect(await (await fetch(link.url)).text()).not.toContain('expired');

      await end(link);
      const page = await fetch(link.url);
      expect([page.status, await page.text()]).toEqual([
        404,
        expect.stringContaining('expired or was revoked'),
      ]);
      expect(await refusalOf(shared.session.query(link))).toBe(
        'NOT_FOUND: This link has expired or was revoked.',
      );
      expect(await stream.isStillValid()).toBe(false);
    }
    expect(changes).toHaveLength(3);
  });
});
