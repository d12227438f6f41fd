import {
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { Confinement } from '@/server/protocol/confinement';
import { createSandboxes, type Sandboxes } from '../sandboxes';

export const SHELLS = ['bubblewrap', 'limited'] as const;
export const SECRET = 'contents-of-another-workspace';

export function temporaryFolder() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'deputree-sandbox-')));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function writeFiles(folder: string, files: Record<string, string | Uint8Array>) {
  mkdirSync(folder, { recursive: true });
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
}

export async function sandboxesWith(shell: (typeof SHELLS)[number], folders = {}) {
  const bubblewrapPath = shell === 'limited' ? '/no/such/program' : undefined;
  const sandboxes = await createSandboxes({
    hiddenFolders: [],
    toolchainFolders: [],
    bubblewrapPath,
    ...folders,
  });
  if (sandboxes.shell.kind !== shell) throw new Error(`Wanted ${shell}: ${JSON.stringify(sandboxes.shell)}`);
  return sandboxes;
}

export function openSandbox(sandboxes: Sandboxes, confinement: Confinement) {
  const sandbox = sandboxes.open(confinement);
  onTestFinished(() => sandbox.close());
  const run = (command: string, options = {}) => sandbox.run(command, { timeoutMs: 30_000, ...options });
  return { sandbox, run };
}

/** A workspace in a data folder, beside another that holds `secret.txt`. */
export function openWorkspace(sandboxes: Sandboxes, files = {}, confinement: Partial<Confinement> = {}) {
  const data = temporaryFolder();
  const root = join(data, 'mine');
  const other = join(data, 'other');
  writeFiles(root, files);
  writeFiles(other, { 'secret.txt': SECRET });
  const onDisk = (path: string) => readFileSync(join(root, path), 'utf8');
  return { data, root, other, onDisk, ...openSandbox(sandboxes, { root, writable: true, ...confinement }) };
}

/** A `sleep` that no other process on the machine runs, and how many of it are alive. */
export function uniqueSleep() {
  const seconds = `600.${Math.floor(Math.random() * 1e9)}`;
  const commandLine = (pid: string) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, 'utf8');
    } catch {
      return '';
    }
  };
  const alive = () => readdirSync('/proc').filter((pid) => commandLine(pid) === `sleep\0${seconds}\0`).length;
  return { sleep: `sleep ${seconds}`, alive };
}
