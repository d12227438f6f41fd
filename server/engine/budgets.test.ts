import { describe, expect, it } from 'vitest';
import { monthlySpend } from '@/server/teams/team-budget';
import { call, startCrew } from '@/test/crew';
import { DATABASES } from '@/test/databases';

const costing = (promptTokens, reply) => ({ ...reply, promptTokens });
const AGENTS = {
  lead: {
    roster: ['worker'],
    says: [
      costing(1000, call('Agent', { agent_id: 'worker', prompt: 'Work' })),
      costing(1000, { text: 'Done.' }),
    ],
  },
  worker: { says: [costing(5000, call('ListDirectory', { path: '.' })), costing(5000, { text: 'Done.' })] },
};

describe.each(DATABASES)('budgets on %s', (database) => {
  it('counts every call by thread, session and team, and never calls an unknown price zero', async () => {
    const session = await startCrew(AGENTS, { database });
    const tree = await session.rest();
    expect([...tree.threads.values()].map(({ usage }) => usage.input)).toEqual([2000, 10_000]);
    expect(tree.state.usage).toMatchObject({ input: 12_000, unpricedCalls: 4 });
    expect(await monthlySpend(session.app.access.db)).toEqual(tree.state.usage);
  });

  it("pauses the tree at the session's budget, and only raising that moves it on", async () => {
    const session = await startCrew(AGENTS, { database, budget: { tokens: 3000, cost: null } });
    expect((await session.rest()).state).toMatchObject({
      status: 'held',
      stopReason: { type: 'budget_reached' },
    });
    const { id: threadId } = await session.thread('worker');
    await expect(session.command({ type: 'resume', threadId })).rejects.toThrow(/budget is spent/);
    await session.send('Please', threadId);
    await session.rest();
    expect(session.app.model.requests).toHaveLength(2);

    await session.command({ type: 'budget', budget: { tokens: 100_000, cost: null } });
    expect((await session.rest()).state.status).toBe('idle');
    expect(session.app.model.requests).toHaveLength(4);
  });
});

it("makes no request once the session's own last reply has spent the team's budget", async () => {
  async function before({ access: { db } }) {
    await db.team.updateMany({ data: { monthlyBudget: JSON.stringify({ tokens: 3000 }) } });
  }
  const session = await startCrew(AGENTS, { before });
  expect((await session.rest()).state.stopReason).toEqual({ type: 'budget_reached' });
  expect(session.app.model.requests).toHaveLength(2);
});

it('refuses an unpriced model under a money budget', async () => {
  const session = await startCrew(AGENTS, { budget: { tokens: null, cost: 5 } });
  expect((await session.rest()).coordinator.hold.detail).toMatch(/price is unknown/);
  expect(session.app.model.requests).toEqual([]);
});
