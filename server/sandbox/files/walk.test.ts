import { readFileSync, renameSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { SECRET, temporaryFolder, writeFiles } from '../testing/workspace';
import { walk } from './walk';

test('a link that replaces a folder between the check and the use is not followed', () => {
  const data = temporaryFolder();
  const root = join(data, 'mine');
  writeFiles(data, { 'mine/sub/file': 'mine', 'other/file': SECRET });

  const read = walk({ root, writable: true }, 'sub/file', { access: 'write' }, ({ hostPath }) => {
    renameSync(join(root, 'sub'), join(root, 'moved'));
    symlinkSync(join(data, 'other'), join(root, 'sub'));
    const before = readFileSync(hostPath, 'utf8');
    writeFileSync(hostPath, 'changed');
    return before;
  });

  expect(read).toBe('mine');
  expect(readFileSync(join(root, 'moved/file'), 'utf8')).toBe('changed');
  expect(readFileSync(join(data, 'other/file'), 'utf8')).toBe(SECRET);
});
