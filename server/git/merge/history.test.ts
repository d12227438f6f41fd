import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { aheadBehind, commitsBetween, isAncestor, mergeBases } from './history';
import { counting } from './testing/test-repository';

/** A history of numbered commits, so that a long one costs nothing until it is read. */
function history(describeCommit) {
  return counting({
    async readCommit(oid) {
      const { parents, timestamp } = describeCommit(Number(oid));
      return { parents: parents.map(String), committer: { timestamp } };
    },
  });
}

test('answers are exact for any graph, whatever the dates say', async () => {
  const node = fc.record({
    back: fc.uniqueArray(fc.integer({ min: 1, max: 6 }), { maxLength: 3 }),
    timestamp: fc.nat(5),
  });
  let withSeveralBases = 0;
  await fc.assert(
    fc.asyncProperty(
      fc.array(node, { minLength: 8, maxLength: 40, size: 'max' }),
      fc.nat(7),
      fc.nat(7),
      async (nodes, leftBack, rightBack) => {
        const parentsOf = (id) => nodes[id].back.map((back) => id - back).filter((parent) => parent >= 0);
        const reach = [];
        for (const id of nodes.keys())
          reach.push(new Set([id, ...parentsOf(id).flatMap((up) => [...reach[up]])]));
        const { counted } = history((id) => ({ parents: parentsOf(id), timestamp: nodes[id].timestamp }));
        const [left, right] = [nodes.length - 1 - leftBack, nodes.length - 1 - rightBack];
        const tips = [String(left), String(right)];

        const common = [...reach[left]].filter((id) => reach[right].has(id));
        const best = common.filter((id) => !common.some((other) => other !== id && reach[other].has(id)));
        if (best.length > 1) withSeveralBases++;
        expect((await mergeBases(counted, ...tips)).sort()).toEqual(best.map(String).sort());
        expect(await isAncestor(counted, ...tips)).toBe(reach[right].has(left));
        expect(await aheadBehind(counted, ...tips)).toEqual({
          ahead: reach[right].size - common.length,
          behind: reach[left].size - common.length,
        });

        const between = (await commitsBetween(counted, ...tips)).map(({ oid }) => Number(oid));
        expect(between.toSorted()).toEqual([...reach[right]].filter((id) => !reach[left].has(id)).sort());
        const afterParent = (id, at) => parentsOf(id).some((parent) => between.slice(0, at).includes(parent));
        expect(between.filter(afterParent)).toEqual([]);
      },
    ),
    { numRuns: 2000, seed: 1 },
  );
  expect(withSeveralBases).toBeGreaterThan(50);
});

describe.each([
  ['honest dates', (id) => id],
  ['one date for all', () => 7],
  ['a clock that runs backwards', (id) => -id],
  ['a tip dated 1970', (id) => (id === 200_002 ? 0 : id)],
])('close tips on 100,000 commits with %s', (_, dateOf) => {
  test.each([
    ['a straight line', (id) => [id - 1]],
    ['many merges', (id) => (id % 3 === 0 ? [id - 1, id - 5] : [id - 1])],
  ])('read few commits of %s', async (_, parentsOf) => {
    const { counted, calls } = history((id) => ({
      parents: id === 200_000 ? [99_990] : id > 200_000 ? [id - 1] : parentsOf(id).filter((up) => up >= 0),
      timestamp: dateOf(id),
    }));
    expect(await mergeBases(counted, '100000', '200002')).toEqual(['99990']);
    expect(await aheadBehind(counted, '100000', '200002')).toEqual({ ahead: 3, behind: 10 });
    expect(await isAncestor(counted, '200002', '100000')).toBe(false);
    expect(await isAncestor(counted, '99990', '200002')).toBe(true);
    expect(await commitsBetween(counted, '100000', '200002')).toHaveLength(3);
    expect(calls.readCommit).toBeLessThan(300);
  });
});
