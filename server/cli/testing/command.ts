import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { build } from 'esbuild';
import { expect, onTestFinished } from 'vitest';
import { serverBundle } from '@/scripts/bundle-server';
import { packagePath } from '@/server/package-root';
import { API_KEY } from '@/test/app';

export const buildCommand = () => build({ ...serverBundle(['cli']), outdir: 'dist/test/cli' });

/** Starts the built command. Its only server is the one that `env` names. */
export function start(args, env, input = '') {
  const child = spawn(process.execPath, [packagePath('dist/test/cli/cli.js'), ...args], {
    env: { PATH: process.env.PATH, ...env },
  });
  onTestFinished(() => void child.kill('SIGKILL'));
  const seen = { stdout: '', stderr: '' };
  for (const name of Object.keys(seen))
    child[name].setEncoding('utf8').on('data', (text) => (seen[name] += text));
  child.stdin.end(input);
  return {
    child,
    told: (text) => expect.poll(() => seen.stderr).toContain(text),
    ended: once(child, 'close').then(([code]) => ({ code, ...seen })),
  };
}

export const clientOf = (app) => ({ DEPUTREE_URL: app.url, DEPUTREE_API_KEY: API_KEY });
export const deputree = (app, ...args) => start(args, clientOf(app)).ended;
