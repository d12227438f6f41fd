import { describe, expect, it } from 'vitest';
import { call, startCrew, together } from '@/test/crew';
import { DATABASES } from '@/test/databases';

const bash = (command) => call('Bash', { command });
const wait = (agent_id) => call('Agent', { agent_id, prompt: 'Work' });
const answer = (callId, given) => ({ type: 'answer', callId, answer: given });
const ONCE = { kind: 'allow', scope: 'once' };

describe.each(DATABASES)('approvals on %s', (database) => {
  it("shows a grandchild's approval at the root, and goes on at that very call after a restart", async () => {
    const session = await startCrew(
      {
        lead: { roster: ['middle'], says: [wait('middle'), 'Done.'] },
        middle: { roster: ['leaf'], says: [wait('leaf'), 'Done.'] },
        leaf: {
          policies: { Write: 'ask' },
          says: [
            together(
              bash('echo ran >> log'),
              call('Write', { file_path: 'a', content: 'a' }),
              call('Read', { file_path: 'log' }),
            ),
            'Done.',
          ],
        },
      },
      { database },
    );
    const { state } = await session.rest();
    const asks = await session.app.access.db.ask.findMany();
    expect(state).toMatchObject({
      status: 'waiting',
      stopReason: { type: 'requires_action', callIds: [asks[0].id] },
    });
    await expect.poll(() => session.app.services.ownership.loadedCount).toBe(0);

    await session.app.restart();
    await session.command(answer(asks[0].id, ONCE));
    expect((await session.rest()).state.status).toBe('idle');
    expect(session.heard('leaf').at(-1).trim()).toBe('ran');
    expect(session.requests('leaf')).toHaveLength(2);
    expect(await session.app.access.db.ask.count()).toBe(0);
    expect(await session.app.access.db.auditEntry.count({ where: { action: 'approval.allowed' } })).toBe(1);
  });

  it('routes parallel approvals by their ids alone, and takes each answer once', async () => {
    const session = await startCrew(
      {
        lead: { roster: ['worker'], says: [together(wait('worker'), wait('worker')), 'Done.'] },
        worker: { says: [bash('echo allowed'), (request) => request.news[0]] },
      },
      { database, options: { ceiling: 'ask' } },
    );
    const [first, second] = (await session.rest()).state.stopReason.callIds;
    await session.command(answer(second, { kind: 'deny', reason: 'Not that' }));
    expect((await session.rest()).state.stopReason.callIds).toEqual([first]);
    await expect(session.command(answer(second, ONCE))).rejects.toMatchObject({ code: 'conflict' });
    await session.command(answer(first, ONCE));
    await session.rest();

    expect(session.heard('lead').slice(1)).toEqual([
      expect.stringContaining('allowed'),
      expect.stringContaining('denied this call. Reason: Not that'),
    ]);
  });

  it('withdraws an approval when its thread is interrupted', async () => {
    const session = await startCrew(
      { lead: { says: [bash('true')] } },
      { database, options: { ceiling: 'ask' } },
    );
    await session.rest();
    await session.command({ type: 'interrupt' });
    expect((await session.rest()).state.status).toBe('held');
    expect(await session.app.access.db.ask.count()).toBe(0);
  });
});

it('asks no more for a tool that is allowed for the session', async () => {
  const session = await startCrew(
    { lead: { says: [together(bash('true'), bash('true')), bash('true'), 'Done.'] } },
    { options: { ceiling: 'ask' } },
  );
  const [first] = (await session.rest()).state.stopReason.callIds;
  await session.command(answer(first, { kind: 'allow', scope: 'session' }));
  expect((await session.rest()).state.status).toBe('idle');
  expect(await session.events('call.started')).toHaveLength(3);
});

it('keeps a background process alive while a call waits for its approval', async () => {
  const session = await startCrew({
    lead: {
      policies: { Write: 'ask' },
      says: [
        bash('sleep 600 & echo $! > pid'),
        call('Write', { file_path: 'a', content: '' }),
        bash('kill -0 $(cat pid) && echo alive'),
        'Done.',
      ],
    },
  });
  const [callId] = (await session.rest()).state.stopReason.callIds;
  await expect.poll(() => session.app.services.ownership.loadedCount).toBe(0);
  await session.command(answer(callId, ONCE));
  await session.rest();
  expect(session.heard('lead').at(-1)).toContain('alive');
});

it("gives the coordinator a person's answer to its question", async () => {
  const session = await startCrew({
    lead: { says: [call('ask_user_question', { question: 'Which?', options: ['A', 'B'] }), 'Done.'] },
  });
  const [callId] = (await session.rest()).state.stopReason.callIds;
  await expect(session.command(answer(callId, ONCE))).rejects.toThrow('A question needs a reply.');
  await session.command(answer(callId, { kind: 'reply', text: 'B' }));
  await session.rest();
  expect(session.heard('lead')).toEqual(['Go', 'B']);
});

it('masks a secret in a reply or a reason', async () => {
  const secret = 'sk-0123456789abcdefghij';
  const session = await startCrew(
    { lead: { says: [bash('true'), call('ask_user_question', { question: 'Key?' }), 'Done.'] } },
    { options: { ceiling: 'ask' }, env: { DEPUTREE_MODEL_KEY: secret } },
  );
  for (const given of [
    { kind: 'deny', reason: secret },
    { kind: 'reply', text: secret },
  ]) {
    await session.command(answer((await session.rest()).state.stopReason.callIds[0], given));
  }
  await session.rest();
  expect(
    JSON.stringify([await session.events(), await session.app.access.db.auditEntry.findMany()]),
  ).not.toContain(secret);
  expect(session.heard('lead').at(-1)).toBe('[secret]');
});

it('holds every descendant to a read-only session, and none to the tools of its parent', async () => {
  const agents = {
    lead: { tools: ['Read'], roster: ['worker'], says: [wait('worker'), 'Done.'] },
    worker: {
      says: [together(call('Write', { file_path: 'a', content: 'a' }), bash('touch b; ls')), 'Done.'],
    },
  };
  const readOnly = await startCrew(agents, { options: { ceiling: 'read' } });
  const free = await startCrew(agents);
  await Promise.all([readOnly.rest(), free.rest()]);

  expect(readOnly.heard('worker').slice(1)).toEqual([
    'This session is read-only.',
    expect.stringContaining('Read-only file system'),
  ]);
  expect(free.heard('worker').at(-1)).toContain('a\nb');
});

it('refuses a tool that the profile denies', async () => {
  const session = await startCrew({ lead: { policies: { Bash: 'deny' }, says: [bash('true'), 'Done.'] } });
  await session.rest();
  expect(session.heard('lead')[1]).toBe('Your profile does not allow Bash.');
});
