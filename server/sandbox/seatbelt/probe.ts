import { once } from 'node:events';
import { mkdir, mkdtemp, rm, writeFile } from 'node:fs/promises';
import { type AddressInfo, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import type { Confinement } from '@/server/protocol/confinement';
import type { Obstacle } from '../bubblewrap/probe';
import type { Provisions } from '../provisions';
import type { Sandbox } from '../sandbox';

const FIX = 'Run Deputree on Linux, or in a Linux virtual machine, with bubblewrap installed.';
const TRIAL_MS = 15_000;

/** The first shows that commands run at all, without which the others would fail for the wrong reason. */
const TRIALS = [
  { what: 'write in its workspace and run Node', command: 'echo a > file && node -e 0', mustWork: true },
  { what: 'read a file outside its workspace', command: 'cat "$OUTSIDE/file"' },
  { what: 'read through a link that leads outside', command: 'ln -s "$OUTSIDE" link && cat link/file' },
  { what: 'write outside its workspace', command: 'echo a >> "$OUTSIDE/file"' },
  { what: "connect to the server's loopback", command: ': > "/dev/tcp/127.0.0.1/$OUTSIDE_PORT"' },
  { what: 'signal the server', command: 'kill -0 "$OUTSIDE_PID"' },
  { what: 'write in a read-only workspace', command: 'echo a > file', isReadOnly: true },
];

/** Seatbelt differs between versions of macOS, so it is used only once commands are seen to be confined. */
export async function probeSeatbelt(
  open: (confinement: Confinement, provisions: Provisions) => Sandbox,
): Promise<Obstacle | undefined> {
  const folder = await mkdtemp(join(tmpdir(), 'deputree-probe-'));
  const root = join(folder, 'workspace');
  await Promise.all([mkdir(root), writeFile(join(folder, 'file'), '')]);
  const server = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  const variables = { OUTSIDE: folder, OUTSIDE_PORT: `${port}`, OUTSIDE_PID: `${process.pid}` };
  const [writing, reading] = [
    open({ root, writable: true }, { variables }),
    open({ root, writable: false }, { variables }),
  ];

  try {
    const faults: string[] = [];
    for (const { what, command, mustWork, isReadOnly } of TRIALS) {
      const sandbox = isReadOnly ? reading : writing;
      const { output } = await sandbox.run(`if (${command}); then echo worked; else echo denied; fi`, {
        timeoutMs: TRIAL_MS,
      });
      if (output.endsWith(mustWork ? 'worked\n' : 'denied\n')) continue;
      if (!output.endsWith('worked\n'))
        throw new Error(`A command that tried to ${what} gave "${output.trim()}".`);
      faults.push(what);
    }
    return faults.length > 0
      ? { reason: `Seatbelt let a command ${faults.join(', ')}.`, fix: FIX }
      : undefined;
  } catch (error) {
    return { reason: `Seatbelt could not run commands. ${(error as Error).message}`, fix: FIX };
  } finally {
    server.close();
    await Promise.all([writing.close(), reading.close()]);
    await rm(folder, { recursive: true, force: true });
  }
}
