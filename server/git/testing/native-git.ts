import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';

export const author = { name: 'Test', email: 'test@example.com' };

/** Keeps the machine's own git settings out of the tests. */
export const gitEnvironment = {
  PATH: process.env.PATH,
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_OPTIONAL_LOCKS: '0',
  GIT_AUTHOR_NAME: author.name,
  GIT_AUTHOR_EMAIL: author.email,
  GIT_COMMITTER_NAME: author.name,
  GIT_COMMITTER_EMAIL: author.email,
} as unknown as NodeJS.ProcessEnv;

/** Runs native git and returns its output without the last newline. Throws if it fails. */
export function git(folder: string, ...args: string[]): string {
  return gitWithInput(folder, '', ...args);
}

export function gitWithInput(folder: string, input: string | Buffer, ...args: string[]): string {
  const options = { cwd: folder, env: gitEnvironment, input, stdio: 'pipe', maxBuffer: 2 ** 28 } as const;
  return execFileSync('git', args, options).toString().trimEnd();
}

/** What `git fsck --strict` objects to: the empty string for a sound repository. */
export function fsck(folder: string): string {
  const { status, stdout, stderr } = spawnSync('git', ['fsck', '--strict', '--no-dangling'], {
    cwd: folder,
    env: gitEnvironment,
  });
  return `${stdout}${stderr}${status === 0 ? '' : `exit ${status}`}`.replace(/^notice: .*\n/gm, '');
}

/** A new folder that is removed when the running test ends. */
export function temporaryFolder(): string {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'deputree-git-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Contents by path. Null removes what is there. */
export type Files = Record<string, string | Buffer | null>;

export function writeFiles(folder: string, files: Files): void {
  for (const [path, content] of Object.entries(files)) {
    const full = join(folder, path);
    if (content === null) {
      rmSync(full, { recursive: true, force: true });
    } else {
      mkdirSync(dirname(full), { recursive: true });
      writeFileSync(full, content);
    }
  }
}

/** Writes the files, commits all that the checkout holds (ignored files too) and returns the commit. */
export function commitFiles(checkout: string, files: Files, message = 'Change files'): string {
  writeFiles(checkout, files);
  git(checkout, 'add', '--all', '--force');
  git(checkout, 'commit', '--quiet', '--allow-empty', '--message', message);
  return git(checkout, 'rev-parse', 'HEAD');
}

/** A temporary checkout on `main`, with one commit that holds the files. */
export function nativeCheckout(files: Files): string {
  const folder = temporaryFolder();
  git(folder, 'init', '--quiet', '--initial-branch=main');
  commitFiles(folder, files, 'Start');
  return folder;
}
