import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, test } from 'vitest';
import { runCycle } from '../testing/cycle';
import { projectWith } from '../testing/fixture';
import { commitFiles, fsck, git, nativeCheckout, temporaryFolder } from '../testing/native-git';

test('SIGKILL at any step of acquire, commit, move and release loses and repeats nothing', async () => {
  const program = join(temporaryFolder(), 'cycle.cjs');
  const entryPoints = [join(import.meta.dirname, '../testing/crashing-cycle.ts')];
  await build({ entryPoints, outfile: program, bundle: true, platform: 'node', minify: true });
  const checkout = nativeCheckout({ '.gitignore': 'ignored', edit: '1', swap: '1' });
  commitFiles(checkout, { edit: '2', swap: null, 'swap/inner': '2' });
  const { repository, pool, poolFolder, main } = await projectWith(checkout);
  await runCycle(repository, pool, 'first', main);

  let step = 1;
  for (; ; step++) {
    const owner = `run${step}`;
    const child = spawnSync(process.execPath, [program, repository.folder, poolFolder, main, `${step}`]);
    expect(String(child.stderr) + fsck(repository.folder)).toBe('');
    if (child.signal !== 'SIGKILL') break;

    await runCycle(repository, pool, owner, main);

    expect(git(repository.folder, 'log', '--format=%s', `main..${owner}`)).toBe('Merge\nWork');
    expect(git(repository.folder, 'diff', '--name-status', 'main', owner)).toBe('A\twork');
    expect(await pool.owners()).toEqual([]);
  }
  expect(step).toBeGreaterThan(25);
}, 120_000);
