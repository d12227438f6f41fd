import { chmodSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { sandboxesWith } from '@/server/sandbox/testing/workspace';
import { withTools } from './testing/tools';

const sandboxes = await sandboxesWith('bubblewrap');

async function changed(content, name, input) {
  const { call, root } = withTools(sandboxes, { file: content });
  await call(name, { file_path: 'file', ...input });
  return readFileSync(join(root, 'file'));
}
const edited = async (content, old_string, new_string, replace_all = false) =>
  `${await changed(content, 'Edit', { old_string, new_string, replace_all })}`;

describe.each([
  ['CRLF', (text) => Buffer.from(text.replaceAll('\n', '\r\n'))],
  ['UTF-8 with a mark', (text) => Buffer.from(`\uFEFF${text}`)],
  ['UTF-16LE and CRLF', (text) => Buffer.from(`\uFEFF${text.replaceAll('\n', '\r\n')}`, 'utf-16le')],
  ['UTF-16BE', (text) => Buffer.from(`\uFEFF${text}`, 'utf-16le').swap16()],
  ['Latin-1', (text) => Buffer.from(text, 'latin1')],
])('a file saved as %s', (_, save) => {
  test('stays so after Edit', async () => {
    const input = { old_string: 'café\ntwo', new_string: 'thé\nand\ndeux' };
    expect(await changed(save('café\ntwo\nüber\n'), 'Edit', input)).toEqual(save('thé\nand\ndeux\nüber\n'));
  });

  test('stays so after Write', async () => {
    expect(await changed(save('café\n'), 'Write', { content: 'thé\nnoir\n' })).toEqual(save('thé\nnoir\n'));
  });
});

test('mixed line ends stay as they are around an edit', async () => {
  expect(await edited('a\r\nb\nx\r\ny\nx\ny\r\r\n', 'x\ny', '1\n2', true)).toBe('a\r\nb\n1\r\n2\n1\n2\r\r\n');
});

test('old and new text are taken literally', async () => {
  expect(await edited('a.*b a.*b', '.*', "$& $1 $' $$", true)).toBe("a$& $1 $' $$b a$& $1 $' $$b");
});

test('an edit that is unclear says how many matches there are, and what to do', async () => {
  await expect(edited('x x x', 'x', 'y')).rejects.toThrow(/Found 3 matches .* replace_all/);
  await expect(edited('x', 'z', 'y')).rejects.toThrow(/Found 0 matches .* Read the file/);
  await expect(edited('}\n}\n}', '}\n}', '}')).rejects.toThrow('overlapping matches');
  await expect(edited('x', 'x', 'x')).rejects.toThrow('are the same');
  await expect(edited('x', '', 'y')).rejects.toThrow('use Write');
});

test('an edit that would damage the file is refused', async () => {
  await expect(edited(Buffer.from('café', 'latin1'), 'caf', '✓')).rejects.toThrow(
    'Latin-1, which cannot hold "✓"',
  );
  await expect(edited('x\0', 'x', 'y')).rejects.toThrow('binary');
});

test('Write makes folders, and both tools keep the mode and name the file', async () => {
  const { call, root } = withTools(sandboxes);
  const file_path = '/workspace/a/b/run.sh';
  expect(await call('Write', { file_path, content: 'one' })).toEqual({
    text: 'Wrote 3 bytes to a/b/run.sh.',
    changedFile: 'a/b/run.sh',
  });
  chmodSync(join(root, 'a/b/run.sh'), 0o775);
  await call('Write', { file_path, content: 'two' });
  expect(await call('Edit', { file_path, old_string: 'two', new_string: '' })).toEqual({
    text: 'Made 1 replacement in a/b/run.sh.',
    changedFile: 'a/b/run.sh',
  });
  expect([statSync(join(root, 'a/b/run.sh')).mode & 0o777, readdirSync(join(root, 'a/b'))]).toEqual([
    0o775,
    ['run.sh'],
  ]);
});

test('concurrent edits of one file all land', async () => {
  const { call, onDisk } = withTools(sandboxes, { file: 'a b c' });
  await Promise.all(
    [...'abc'].map((letter) =>
      call('Edit', { file_path: 'file', old_string: letter, new_string: letter.toUpperCase() }),
    ),
  );
  expect(onDisk('file')).toBe('A B C');
});
