import { describe, expect, it } from 'vitest';
import { addTeam, DATABASES, openTestDatabase } from '@/test/databases';

describe.each(DATABASES)('a team-bound client on %s', (kind) => {
  async function twoTeams() {
    const { database } = await openTestDatabase(kind);
    const [{ db: ours }, { db: theirs }] = [await addTeam(database), await addTeam(database)];
    await theirs.environment.create({ data: { id: 'env_theirs', teamId: theirs.teamId, body: 'kept' } });
    return { ours, theirs };
  }

  it("cannot read, change or delete another team's rows, whatever the arguments say", async () => {
    const { ours, theirs } = await twoTeams();
    const where = { id: 'env_theirs', teamId: theirs.teamId };

    expect(await ours.environment.findUnique({ where })).toBeNull();
    expect(await ours.environment.findMany({ where: { OR: [where] } })).toEqual([]);
    expect(await ours.environment.count()).toBe(0);
    expect(await ours.transaction((tx) => tx.environment.findMany())).toEqual([]);
    expect(await ours.environment.updateMany({ where, data: { body: 'changed' } })).toEqual({ count: 0 });
    expect(await ours.environment.deleteMany()).toEqual({ count: 0 });
    expect((await ours.team.findMany()).map((team) => team.id)).toEqual([ours.teamId]);
    expect(await theirs.environment.findMany()).toMatchObject([{ body: 'kept' }]);
  });

  it('files every new row under its own team', async () => {
    const { ours, theirs } = await twoTeams();
    const row = (id) => ({ id, teamId: theirs.teamId, body: '' });
    await ours.environment.create({ data: row('a') });
    await ours.environment.createMany({ data: [row('b')] });
    await ours.environment.upsert({ where: { id: 'c' }, create: row('c'), update: {} });

    expect(await ours.environment.count()).toBe(3);
    expect(await theirs.environment.count()).toBe(1);
  });

  it('refuses NUL in a column or an id alike', async () => {
    const { ours } = await twoTeams();
    await expect(ours.environment.findUnique({ where: { id: 'a\0' } })).rejects.toMatchObject({
      code: 'invalid',
    });
  });
});
