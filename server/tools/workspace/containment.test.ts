import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { Refusal } from '@/server/protocol/refusal';
import { SECRET, SHELLS, sandboxesWith } from '@/server/sandbox/testing/workspace';
import { withTools } from './testing/tools';

const sandboxes = await sandboxesWith('bubblewrap');

const changes = (file_path) => [
  ['Write', { file_path, content: 'changed' }],
  ['Edit', { file_path, old_string: 'contents', new_string: 'changed' }],
];
const everyCall = (folder, file = `${folder}/secret.txt`) => [
  ...changes(file),
  ['Read', { file_path: file }],
  ['Grep', { pattern: 'contents', path: file }],
  ['Glob', { pattern: '*', path: folder }],
  ['ListDirectory', { path: folder }],
];

test('no path or link leads outside, and the refusal does not tell what is there', async () => {
  const { call, root, other } = withTools(sandboxes, { 'sub/a': '' });
  const links = {
    absolute: other,
    relative: '../other',
    'sub/chained': '../relative',
    dangling: '../none',
    via: '/workspace/../etc',
  };
  for (const [name, target] of Object.entries(links)) symlinkSync(target, join(root, name));
  symlinkSync('../other/secret.txt', join(root, 'file'));

  const folders = [
    other,
    '../other',
    'sub/../../other',
    '/workspace/../other',
    '/workspace2',
    ...Object.keys(links),
  ];
  for (const [name, input] of [
    ...folders.flatMap((folder) => everyCall(folder)),
    ...everyCall('..', 'file'),
  ]) {
    await expect(call(name, input)).rejects.toThrow('leads outside the workspace');
  }
  expect([readdirSync(other), readFileSync(join(other, 'secret.txt'), 'utf8')]).toEqual([
    ['secret.txt'],
    SECRET,
  ]);
});

test('links that stay inside work, also as a command in the sandbox spells them', async () => {
  const { call, text, run, root } = withTools(sandboxes, { 'src/a.txt': 'one' });
  await run(
    'mkdir deep; ln -s ../src deep/up; ln -s /workspace/src/a.txt absolute; ln -s src/new.txt dangling',
  );
  symlinkSync(join(root, 'src'), join(root, 'from-host'));
  for (const file_path of ['deep/up/a.txt', '/workspace/absolute', 'from-host/a.txt'])
    expect(await text('Read', { file_path })).toBe('one');
  expect(await call('Write', { file_path: 'dangling', content: 'two' })).toMatchObject({
    changedFile: 'src/new.txt',
  });
  expect(await text('Grep', { pattern: 'two', path: 'deep/up' })).toBe('src/new.txt:1:two');
  expect((await run('readlink dangling')).output).toBe('src/new.txt\n');
});

test.each(SHELLS)('a folder that the %s shell keeps swapping for a link lets nothing out', async (shell) => {
  const { call, run, root, other } = withTools(await sandboxesWith(shell), {
    'real/inner/secret.txt': 'contents of mine',
    'fake/other': '',
  });
  symlinkSync(other, join(root, 'fake/inner'));
  const swap = {
    // Far faster than mv. An edit that loses the race makes the folder anew, and that one has to go.
    bubblewrap: `node -e "for (;;) for (const name of ['real', 'fake']) try {
      fs.renameSync(name, 'swapped'); fs.renameSync('swapped', name);
    } catch { child_process.spawnSync('rm', ['-rf', 'swapped']) }"`,
    limited: 'while :; do for name in real fake; do mv $name swapped; mv swapped $name; done; done',
  };
  const stop = new AbortController();
  const swapping = run(swap[shell], { signal: stop.signal });

  const outcomes = [];
  const attempt = async (name, input) =>
    outcomes.push(
      await call(name, input).then(
        ({ text }) => text,
        ({ message }) => message,
      ),
    );
  const seen = (part) => outcomes.filter((outcome) => outcome.includes(part)).length;
  while (seen('of mine') < 50 || seen('leads outside') < 50) {
    for (let round = 0; round < 100; round++) {
      await attempt('Read', { file_path: 'swapped/inner/secret.txt' });
      await attempt('Edit', {
        file_path: 'swapped/inner/secret.txt',
        old_string: 'contents',
        new_string: 'contents ',
      });
      await new Promise(setImmediate);
    }
    await attempt('Grep', { pattern: 'contents' });
  }
  stop.abort();
  await swapping;

  expect([seen('another-workspace'), seen(root)]).toEqual([0, 0]);
  expect([readdirSync(other), readFileSync(join(other, 'secret.txt'), 'utf8')]).toEqual([
    ['secret.txt'],
    SECRET,
  ]);
});

test('a pipe is refused, not waited for', async () => {
  const { call, text, root } = withTools(sandboxes);
  execFileSync('mkfifo', [join(root, 'pipe')]);
  for (const [name, input] of everyCall('pipe', 'pipe'))
    await expect(call(name, input)).rejects.toThrow(Refusal);
  expect(await text('Grep', { pattern: 'x' })).toBe('No matches.');
});

test('nothing named .git can be written, in any letter case or through a link', async () => {
  const { call, root, onDisk } = withTools(sandboxes, { '.git/config': 'contents' });
  symlinkSync('.git', join(root, 'alias'));
  for (const path of [
    '.git',
    '.git/config',
    '.GIT/config',
    'new/.Git/hooks/x',
    'alias/config',
    '.g\u200cit/config',
  ]) {
    await expect(call('Write', { file_path: path, content: '' })).rejects.toThrow('belongs to git');
  }
  await expect(call(...changes('.git/config')[1])).rejects.toThrow('belongs to git');
  await call('Write', { file_path: '.gitignore', content: '' });
  expect([onDisk('.git/config'), readdirSync(root)]).toEqual(['contents', ['.git', '.gitignore', 'alias']]);
});

test('a read-only workspace can be read but not changed', async () => {
  const { call, text } = withTools(sandboxes, { a: 'contents' }, { writable: false });
  for (const [name, input] of changes('a')) await expect(call(name, input)).rejects.toThrow('read-only');
  expect(await text('Read', { file_path: 'a' })).toBe('contents');
});

test('bad paths get refusals that name no host path, and leave no descriptor open', async () => {
  const { call, root, data } = withTools(sandboxes, { 'sub/file': '' });
  symlinkSync('loop', join(root, 'sub/loop'));
  const descriptors = readdirSync('/proc/self/fd').length;
  for (const folder of ['sub/file/x', 'sub/loop', `sub/${'x'.repeat(300)}`, 'x/'.repeat(5000), 'a\0b']) {
    for (const [name, input] of everyCall(folder)) {
      const error = await call(name, input).catch((error) => error);
      expect(error).toBeInstanceOf(Refusal);
      expect(error.message).not.toMatch(new RegExp(`${data}|/proc`));
    }
  }
  expect(readdirSync('/proc/self/fd').length).toBeLessThanOrEqual(descriptors);
});
