import { afterEach, describe, expect, it, vi } from 'vitest';
import { monthlySpend } from '@/server/teams/team-budget';
import { addTeam, DATABASES, openTestDatabase } from '@/test/databases';
import { spendCsv, spendReport } from './spend';
import { addSpend } from './testing/rows';

afterEach(() => vi.useRealTimers());

describe.each(DATABASES)('on %s', (kind) => {
  async function teamAt(time) {
    vi.useFakeTimers({ toFake: ['Date'], now: new Date(time) });
    return (await addTeam((await openTestDatabase(kind)).database)).db;
  }

  it('sums a period by day, profile and model, with the empty days', async () => {
    const db = await teamAt('2026-03-03T00:30Z');
    await addSpend(db, [
      { day: '2026-02-28', input: 1000 },
      { input: 10, cacheRead: 4, cost: 0.5 },
      { day: '2026-03-03', model: 'small', input: 5, unpricedCalls: 1 },
    ]);
    const { total, byDay, byProfile, byModel } = await spendReport(db, 'month');
    const inputs = (sums) => sums.map(({ key, usage }) => `${key} ${usage.input}`);
    expect(total).toMatchObject({ input: 15, cacheRead: 4, cost: 0.5, unpricedCalls: 1 });
    expect(inputs(byDay)).toEqual(['2026-03-01 10', '2026-03-02 0', '2026-03-03 5']);
    expect(inputs(byProfile)).toEqual(['builtin/coordinator 15']);
    expect(inputs(byModel)).toEqual(['big 10', 'small 5']);
  });

  it('exports names as text, and an unknown cost as nothing', async () => {
    const db = await teamAt('2026-03-01T12:00Z');
    await addSpend(db, [
      { model: '=1+1', input: 3, unpricedCalls: 2 },
      { profileId: 'global/x', model: 'a;=2', cost: 0.25 },
    ]);
    expect((await spendCsv(db, '7d')).content.split('\n').slice(1)).toEqual([
      "2026-03-01,builtin/coordinator,'=1+1,3,0,0,0,,2",
      '2026-03-01,global/x,"a;=2",0,0,0,0,0.250000,0',
      '',
    ]);
  });

  it("counts what is stored just after midnight, and starts each month's sum anew", async () => {
    const db = await teamAt('2026-03-31T00:00:01Z');
    await addSpend(db, [{ input: 1 }]);
    expect((await monthlySpend(db)).input).toBe(1);
    await addSpend(db, [{ day: '2026-03-30', input: 10 }]);
    expect((await monthlySpend(db)).input).toBe(11);
    vi.setSystemTime(new Date('2026-04-01T00:00:01Z'));
    expect((await monthlySpend(db)).input).toBe(0);
  });
});
