import fc from 'fast-check';
import { expect, test } from 'vitest';
import { mergeCommits } from './merge-commits';
import { generatedFiles } from './testing/generated-files';
import { labels, PROPERTY_TIMEOUT, propertyOptions, testRepository } from './testing/test-repository';

/** Merges with both, fails on any unsafe difference, and keeps count of the outcomes. */
async function judgedRepository() {
  const repository = await testRepository();
  const counts = { bothClean: 0, bothConflict: 0, onlyWeConflict: 0, gitAborted: 0 };

  async function judge(ours, theirs) {
    const native = repository.nativeMerge(ours, theirs);
    const merged = await mergeCommits(repository.objects, { ours, theirs, labels });
    if (!native) {
      counts.gitAborted++;
    } else if (merged.conflicts.length > 0) {
      counts[native.clean ? 'onlyWeConflict' : 'bothConflict']++;
    } else {
      expect(native.clean, native.output).toBe(true);
      if (merged.tree !== native.tree) {
        expect(await repository.read(merged.tree)).toEqual(await repository.read(native.tree));
      }
      expect(merged.tree).toBe(native.tree);
      counts.bothClean++;
    }
  }

  function expectTellingCounts(runs) {
    if (process.env.PROPERTY_RUNS) console.info(counts);
    expect(counts.bothClean).toBeGreaterThan(runs * 0.3);
    expect(counts.bothConflict).toBeGreaterThan(runs * 0.1);
    expect(counts.onlyWeConflict + counts.gitAborted).toBeLessThan(runs * 0.02);
  }
  return { ...repository, judge, expectTellingCounts };
}

test('generated histories merge as they do in git', { timeout: PROPERTY_TIMEOUT }, async () => {
  const { commit, judge, expectTellingCounts } = await judgedRepository();
  const { start, changes, apply } = generatedFiles(['a', 'b', 'c', 'd', 'e']);
  const history = fc.record({
    files: start,
    // Each round ends with both sides merging the other, which leaves two merge bases.
    rounds: fc.oneof(fc.constant([]), fc.array(fc.tuple(changes(2), changes(2)), { maxLength: 2 })),
    shared: fc.oneof({ weight: 4, arbitrary: fc.constant([]) }, { weight: 1, arbitrary: changes(2) }),
    last: fc.tuple(changes(3), changes(3)),
  });
  const options = propertyOptions(150);

  await fc.assert(
    fc.asyncProperty(history, async ({ files, rounds, shared, last }) => {
      let [ourFiles, theirFiles] = [files, files];
      let ours = await commit(files);
      let theirs = ours;
      for (const [ourChanges, theirChanges] of rounds) {
        const left = await commit(apply(ourFiles, ourChanges), ours);
        const right = await commit(apply(theirFiles, theirChanges), theirs);
        ourFiles = apply(ourFiles, ourChanges, theirChanges);
        theirFiles = apply(theirFiles, theirChanges, ourChanges);
        ours = await commit(ourFiles, left, right);
        theirs = await commit(theirFiles, right, left);
      }
      await judge(
        await commit(apply(ourFiles, shared, last[0]), ours),
        await commit(apply(theirFiles, shared, last[1]), theirs),
      );
    }),
    options,
  );
  expectTellingCounts(options.numRuns);
});

test('edits among repeated lines merge as they do in git', { timeout: PROPERTY_TIMEOUT }, async () => {
  const { commit, judge, expectTellingCounts } = await judgedRepository();
  const number = fc.noBias(fc.nat(999));
  const numbers = (minLength, maxLength) =>
    fc.noBias(fc.array(number, { minLength, maxLength, size: 'max' }));
  const edits = fc.array(fc.tuple(number, fc.nat(3), numbers(0, 4)), { minLength: 1, maxLength: 5 });
  const options = propertyOptions(150);

  await fc.assert(
    // In the long files every line is too common to anchor on, and git changes algorithm.
    fc.asyncProperty(
      fc.oneof(numbers(8, 40), numbers(200, 400)),
      fc.integer({ min: 2, max: 5 }),
      edits,
      edits,
      async (lines, variety, ourEdits, theirEdits) => {
        const files = (changes) => {
          const edited = lines.map((line) => line % variety);
          for (const [at, remove, insert] of changes) {
            edited.splice(at % edited.length, remove, ...insert.map((line) => line % (variety + 2)));
          }
          return { file: edited.map((line) => `${line}\n`).join('') };
        };
        const base = await commit(files([]));
        await judge(await commit(files(ourEdits), base), await commit(files(theirEdits), base));
      },
    ),
    options,
  );
  expectTellingCounts(options.numRuns);
});
