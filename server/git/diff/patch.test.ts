import { rmSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { generatedFiles } from '@/server/git/merge/testing/generated-files';
import {
  numberedLines,
  PROPERTY_TIMEOUT,
  propertyOptions,
  testRepository,
} from '@/server/git/merge/testing/test-repository';
import { git, gitWithInput } from '@/server/git/testing/native-git';
import { formatPatch } from './patch';

const ODD_NAMES = [
  'a',
  'b',
  'two words',
  ' edge ',
  'say "hi"',
  'new\nline',
  'tab\t',
  'back\\slash',
  'é日本😀',
  'latin\udce9',
  '-- b',
];

async function applied({ folder, objects }, base, head) {
  const patch = await formatPatch(objects, base, head);
  rmSync(join(folder, 'index'), { force: true });
  git(folder, 'read-tree', base);
  gitWithInput(folder, patch, 'apply', '--cached', '--allow-empty');
  return { patch: patch.toString(), tree: git(folder, 'write-tree') };
}

test('git apply turns the base tree into exactly the head tree', { timeout: PROPERTY_TIMEOUT }, async () => {
  const repository = await testRepository();
  const { start, changes, apply } = generatedFiles(ODD_NAMES);
  const unseen = new Set([
    'rename from',
    'old mode',
    'GIT binary',
    '120000',
    'Subproject',
    '\\ No newline',
    '\\351',
  ]);

  await fc.assert(
    fc.asyncProperty(start, changes(8), async (files, steps) => {
      const head = await repository.tree(apply(files, steps));
      const { patch, tree } = await applied(repository, await repository.tree(files), head);
      expect(tree).toBe(head);
      for (const feature of unseen) if (patch.includes(feature)) unseen.delete(feature);
    }),
    propertyOptions(100),
  );
  expect([...unseen]).toEqual([]);
});

test('a link can move into a folder of its own name', async () => {
  const repository = await testRepository();
  const link = { mode: '120000', content: 'elsewhere' };
  const [base, head] = [await repository.tree({ a: link }), await repository.tree({ 'a/b': link })];
  expect((await applied(repository, base, head)).tree).toBe(head);
});

test('files too large or too costly to diff well are still carried exactly', async () => {
  const repository = await testRepository();
  const noise = (step) =>
    Array.from({ length: 30_000 }, (_, at) => `${Math.sin(at * at * step) > 0}\n`).join('');
  const base = await repository.tree({ noise: noise(1), gone: '' });
  const head = await repository.tree({ noise: noise(2), huge: numberedLines(10).repeat(120_000), empty: '' });
  expect((await applied(repository, base, head)).tree).toBe(head);
});
