import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Alignment } from './alignment';
import { diffLines } from './diff-lines';
import { alignByShortestEdit } from './myers';

const lines = (maxLength) => fc.noBias(fc.array(fc.constantFrom('a', 'b', 'c'), { maxLength, size: 'max' }));

test('the edits turn the old lines into the new', () => {
  fc.assert(
    fc.property(lines(400), fc.array(fc.tuple(fc.nat(400), fc.nat(9), lines(9))), (before, splices) => {
      const after = [...before];
      for (const [at, remove, insert] of splices) after.splice(at, remove, ...insert);

      const patched = [...before];
      for (const { oldStart, oldEnd, newStart, newEnd } of diffLines(before, after).edits.reverse()) {
        patched.splice(oldStart, oldEnd - oldStart, ...after.slice(newStart, newEnd));
      }
      expect(patched.join('')).toBe(after.join(''));
    }),
    { numRuns: 1000, seed: 1 },
  );
});

test('the shortest edit pairs only equal lines, also when its search runs along an edge', () => {
  fc.assert(
    fc.property(lines(14), lines(14), (before, after) => {
      const alignment = new Alignment(before, after);
      alignByShortestEdit(alignment, [
        { oldStart: 0, oldEnd: before.length, newStart: 0, newEnd: after.length },
      ]);
      const paired = (all, { changed }) => all.filter((_, at) => !changed[at]).join('');
      expect(paired(before, alignment.old)).toBe(paired(after, alignment.new));
    }),
    { numRuns: Number(process.env.PROPERTY_RUNS ?? 10_000), seed: 1 },
  );
});
