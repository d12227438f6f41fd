import { expect, test } from 'vitest';
import { treeRows } from './tree-rows';

const files = ['docs', 'docs/a.md', 'src/app/a.ts', 'src/app/ui/b.ts', 'z.txt'].map((path) => ({ path }));
const outline = (...closed) =>
  treeRows(files, new Set(closed)).map(
    ({ depth, name, kind }) => `${' '.repeat(depth)}${name}${kind === 'folder' ? '/' : ''}`,
  );

test('lone folders share a row, and a file keeps its own beside a folder of its name', () => {
  expect(outline()).toEqual(['docs', 'docs/', ' a.md', 'src/app/', ' a.ts', ' ui/', '  b.ts', 'z.txt']);
});

test('a closed folder hides all that it holds', () => {
  expect(outline('src/app/')).toEqual(['docs', 'docs/', ' a.md', 'src/app/', 'z.txt']);
});
