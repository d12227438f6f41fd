import { describe, expect, it } from 'vitest';
import { isReservedToolName } from '@/server/tools/client-tools';
import { call, startCrew, together } from '@/test/crew';
import { DATABASES } from '@/test/databases';

const tool = (name, policy) => ({ name, description: name, parameters: { type: 'object' }, policy });
const answer = (callId, given) => ({ type: 'answer', callId, answer: given });
const allow = (callId, scope = 'once') => answer(callId, { kind: 'allow', scope });
const reply = (callId, text, isError) => answer(callId, { kind: 'reply', text, isError });

async function askKinds({ app }) {
  const rows = await app.access.db.ask.findMany();
  return rows.map(({ body }) => JSON.parse(body).kind).sort();
}

describe.each(DATABASES)('client tools on %s', (database) => {
  it('asks for all calls of a reply at once, and takes approvals and results across a restart', async () => {
    const calls = [call('look', { n: 1 }), call('pay', { n: 2 }), call('pay', { n: 3 })];
    const session = await startCrew(
      {
        lead: {
          clientTools: [tool('look', 'allow'), tool('pay', 'ask')],
          says: [together(...calls), 'Done.'],
        },
      },
      { database },
    );
    const [look, first, second] = (await session.rest()).state.stopReason.callIds;
    expect(await askKinds(session)).toEqual(['approval', 'approval', 'client']);
    await expect(session.command(reply(first, 'Early'))).rejects.toThrow('Allow or deny it first');
    await expect(session.command(allow(look))).rejects.toThrow('needs no approval');

    await session.command(allow(first), allow(second), reply(second, 'No funds', true));
    await expect.poll(() => askKinds(session)).toEqual(['client', 'client']);
    await session.app.restart();
    await session.command(reply(first, 'Paid'), reply(look, ''));
    await session.asked('lead', 2);

    expect(session.heard('lead').slice(1)).toEqual(['(No content.)', 'Paid', 'Error: No funds']);
    expect(await askKinds(session)).toEqual([]);
    expect(await session.events('input.refused')).toEqual([]);
  });
});

it('hands over every call that an approval for the session covers, and reserves our own names', async () => {
  const session = await startCrew({
    lead: {
      roster: ['other'],
      clientTools: [tool('pay', 'ask')],
      says: [together(call('pay', {}), call('pay', {})), 'Done.'],
    },
    other: {},
  });
  const [first] = (await session.rest()).state.stopReason.callIds;
  await session.command(allow(first, 'session'));
  await expect.poll(() => askKinds(session)).toEqual(['client', 'client']);

  const names = session.requests('lead')[0].body.tools.map((declared) => declared.function.name);
  expect(names.filter((name) => !isReservedToolName(name))).toEqual(['pay']);
});
