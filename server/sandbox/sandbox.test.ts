import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { LIMITS, MIB } from '@/server/protocol/limits';
import { openWorkspace, SECRET, SHELLS, sandboxesWith } from './testing/workspace';

describe.each(SHELLS)('the %s shell', async (shell) => {
  const sandboxes = await sandboxesWith(shell);

  test('runs in the workspace, with no input, and reports output and exit code', async () => {
    const { run, onDisk } = openWorkspace(sandboxes, { 'in.txt': 'grüße ✓\n' });
    const result = await run(
      'pwd; cat; cat in.txt | tee out.txt; echo é >> out.txt; echo oops > /dev/stderr; exit 3',
    );
    expect(result).toEqual({
      output: '/workspace\ngrüße ✓\noops\n',
      exitCode: 3,
      timedOut: false,
      truncated: false,
    });
    expect(onDisk('out.txt')).toBe('grüße ✓\né\n');
  });

  test('keeps /tmp from call to call, but not variables or the current folder', async () => {
    const { run } = openWorkspace(sandboxes);
    await run('echo kept > /tmp/note; export NAME=lost; cd /tmp');
    expect((await run('cat /tmp/note; echo "[$NAME]"; pwd')).output).toBe('kept\n[]\n/workspace\n');
  });

  test('does everyday work on files', async () => {
    const bytes = Buffer.from([0, 255, 128, 10]);
    const { run, root } = openWorkspace(sandboxes, { 'blob.bin': bytes });
    const script = `set -e
      mkdir -p a/b; cat > a/b/one.py <<'END'
    indented
END
      cp -r a c; mv c/b/one.py c/two.py; rm -r c/b; touch c/empty; chmod +x c/two.py; test -x c/two.py
      ln -s /workspace/c link; sed -i s/indented/edited/ link/two.py; cat blob.bin > copy.bin
      find a c -type f | sort; grep -r edited c; echo c/*.py; readlink -f link; ls link/; yes | head -1`;
    expect((await run(script)).output).toBe(
      'a/b/one.py\nc/empty\nc/two.py\nc/two.py:    edited\nc/two.py\n/workspace/c\nempty\ntwo.py\ny\n',
    );
    expect(readFileSync(join(root, 'copy.bin'))).toEqual(bytes);
  });

  test('ends a runaway loop at its timeout, and goes on working', async () => {
    const { run } = openWorkspace(sandboxes);
    expect(await run('while :; do sleep 1; done', { timeoutMs: 300 })).toMatchObject({
      timedOut: true,
      exitCode: 137,
    });
    expect((await run('echo next')).output).toBe('next\n');
  });

  test('leaves the server free to abort a loop that never yields', async () => {
    const { run, root } = openWorkspace(sandboxes);
    const stop = new AbortController();
    const running = run('touch started; while :; do for i in {1..9999}; do :; done; done', {
      signal: stop.signal,
    });
    await expect.poll(() => existsSync(join(root, 'started'))).toBe(true);
    stop.abort();
    expect(await running).toMatchObject({ timedOut: false, exitCode: 137 });
  });

  test('starts nothing once aborted or closed', async () => {
    const { run, root, sandbox } = openWorkspace(sandboxes);
    await run('touch ran', { signal: AbortSignal.abort() });
    await sandbox.close();
    await expect(run('touch ran')).rejects.toThrow('has closed');
    expect(readdirSync(root)).toEqual([]);
  });

  test('ends a command that is only just starting when it closes', async () => {
    const { run, sandbox } = openWorkspace(sandboxes);
    const running = run('sleep 600');
    await sandbox.close();
    expect(await running).toMatchObject({ exitCode: 137, timedOut: false });
  });

  test('keeps the output of concurrent commands apart', async () => {
    const { run } = openWorkspace(sandboxes);
    const results = await Promise.all([
      run('until [ -e go ]; do sleep 0.01; done; echo one'),
      run('touch go; echo two'),
    ]);
    expect(results.map(({ output }) => output)).toEqual(['one\n', 'two\n']);
  });

  test('replaces NUL in output, and survives invalid UTF-8', async () => {
    const { run } = openWorkspace(sandboxes, { raw: Buffer.from([97, 0, 98, 255, 99]) });
    expect((await run('cat raw')).output).toMatch(/^a\uFFFDb[\uFFFDÿ]c$/);
    await expect(run('echo \0')).rejects.toThrow('NUL');
  });

  test('keeps the first 16 MiB of output', async () => {
    const { run } = openWorkspace(sandboxes, { big: 'x'.repeat(17 * MIB) });
    const { output, ...rest } = await run('cat big');
    expect({ length: output.length, ...rest }).toEqual({
      length: LIMITS.bashOutputBytes,
      truncated: true,
      exitCode: 0,
      timedOut: false,
    });
  });

  // The limited shell parses at most a million characters.
  test.each([shell === 'limited' ? 999_000 : MIB])('runs a command of %d characters', async (length) => {
    const { run, onDisk } = openWorkspace(sandboxes);
    await run(`echo '${'x'.repeat(length)}' > long`);
    expect(onDisk('long')).toHaveLength(length + 1);
  });

  test('shows no variable of the server', async () => {
    vi.stubEnv('DEPUTREE_TEST_VARIABLE', SECRET);
    const { output } = await openWorkspace(sandboxes).run('env; cat /proc/*/environ');
    vi.unstubAllEnvs();
    expect(output).toContain('USER=agent');
    expect(output).not.toContain(SECRET);
  });

  test('reaches neither the app nor another workspace, by path or by link', async () => {
    const { run, root, other } = openWorkspace(sandboxes);
    symlinkSync(other, join(root, 'absolute'));
    symlinkSync('../other', join(root, 'relative'));
    await run(`ln -s ${other} made`);
    for (const folder of [other, '../other', 'absolute', 'relative', 'made']) {
      expect((await run(`cat ${folder}/secret.txt`)).output).not.toContain(SECRET);
      await run(`echo x > ${folder}/new`);
      await run(`rm ${folder}/secret.txt`);
    }
    expect(readdirSync(other)).toEqual(['secret.txt']);
    expect((await run(`test -e ${process.cwd()}/package.json`)).exitCode).toBe(1);
  });

  test('changes nothing in a read-only workspace', async () => {
    const { run, root, onDisk } = openWorkspace(sandboxes, { a: 'kept' }, { writable: false });
    for (const command of [
      'echo x > a',
      'echo x >> a',
      'rm a',
      'mv a b',
      'cp a b',
      'mkdir d',
      'touch a',
      'ln -s a l',
    ]) {
      const { exitCode, output } = await run(command);
      expect({ command, failed: exitCode !== 0, output }).toEqual({
        command,
        failed: true,
        output: expect.stringMatching(/read-only/i),
      });
    }
    expect((await run('chmod +x a; test -x a')).exitCode).toBe(1);
    expect([readdirSync(root), onDisk('a'), (await run('cat a')).output]).toEqual([['a'], 'kept', 'kept']);
  });
});

describe('the limited shell', async () => {
  const sandboxes = await sandboxesWith('limited');

  test('says why it is in use, and how to get the full one', () => {
    expect(sandboxes.shell).toEqual({
      kind: 'limited',
      reason: 'bubblewrap is not installed.',
      fix: expect.stringContaining('apt install bubblewrap'),
    });
  });

  test('never runs a program of the host', async () => {
    const { run } = openWorkspace(sandboxes);
    for (const program of ['git', process.execPath, 'curl'])
      expect((await run(`${program} --version`)).exitCode).toBe(127);
  });

  test("cannot see or change a worktree's .git file, nor remove the workspace", async () => {
    const { run, onDisk, root } = openWorkspace(
      sandboxes,
      { '.git': 'gitdir: /host', a: '' },
      { gitCommonDir: '/host' },
    );
    expect((await run('ls -A')).output).toBe('a\n');
    for (const command of ['cat .git', 'echo x > .git', 'rm .git', 'mv a .GIT', 'rm -r /workspace']) {
      expect((await run(command)).exitCode).not.toBe(0);
    }
    expect([onDisk('.git'), existsSync(root)]).toEqual(['gitdir: /host', true]);
  });
});
