import { readFileSync } from 'node:fs';
import { z } from 'zod';
import { packagePath } from '@/server/package-root';
import type { Confinement } from '@/server/protocol/confinement';
import { LIMITS } from '@/server/protocol/limits';
import type { CommandOutput } from '../command-output';
import { readRecords } from '../records';
import type { SandboxProcess } from '../sandbox';
import { KILLED } from '../shell';
import { type Bubblewrap, type Launched, launch, workspaceLayout } from './launch';
import { type ProcessRequest, Spawned } from './spawned';
import { NODE, RUNTIME_FOLDER } from './system-view';

const SUPERVISOR = `${RUNTIME_FOLDER}/supervisor.mjs`;
const SCRATCH_FOLDER = `${RUNTIME_FOLDER}/commands`;

/**
 * Closes the descriptors that the server inherited from whatever started it, which bubblewrap passes on.
 * Bash then stays as the first process because it reaps orphans, which Node does not.
 */
const FIRST_PROCESS = `
  for link in /proc/1/fd/*; do fd=\${link##*/}; ((fd > 2)) && exec {fd}>&-; done
  ${NODE} ${SUPERVISOR} ${SCRATCH_FOLDER} ${LIMITS.bashOutputBytes}
  exit 0`;

/** How long the supervisor gets to kill a command, before the whole sandbox goes instead. */
const KILL_GRACE_MS = 3000;

// Commands can tamper with the supervisor, so its reports are checked like any other input.
const reportSchema = z.union([
  z.object({ id: z.int(), output: z.string() }),
  z.object({ id: z.int(), stream: z.enum(['stdout', 'stderr']), data: z.string() }),
  z.object({ id: z.int(), exitCode: z.int() }),
]);

type Request = ProcessRequest | { type: 'run' | 'spawn'; command: string; env?: Record<string, string> };

interface Running {
  output?: CommandOutput;
  process?: Spawned;
  exited(exitCode: number): void;
}

/** One live bubblewrap sandbox, and the server's end of the conversation with its supervisor. */
export class Supervised {
  alive = true;
  private readonly child: Launched['child'];
  private readonly kill: Launched['kill'];
  private readonly gone: Promise<unknown>;
  private readonly running = new Map<number, Running>();
  private lastId = 0;
  private complaint = '';

  constructor(bubblewrap: Bubblewrap, confinement: Confinement) {
    const workspace = workspaceLayout(confinement);
    const supervisor = readFileSync(packagePath('server/sandbox/bubblewrap/supervisor.js'), 'utf8');
    const { child, kill } = launch(
      bubblewrap,
      {
        folders: confinement.folders,
        args: [...workspace.args, '--tmpfs', SCRATCH_FOLDER],
        files: { ...workspace.files, [SUPERVISOR]: supervisor },
      },
      ['bash', '-c', FIRST_PROCESS],
    );
    this.child = child;
    this.kill = kill;

    child.on('error', (error) => this.note(error.message));
    child.stderr.on('data', (bytes) => this.note(`${bytes}`));
    child.on('exit', () => {
      this.alive = false;
    });
    const closed = new Promise((resolve) => child.on('close', resolve));
    const heard = this.listen().catch(() => this.killAll());
    this.gone = Promise.all([closed, heard]).then(() => {
      this.alive = false;
      for (const command of this.running.values()) command.exited(KILLED);
    });
  }

  async run(command: string, output: CommandOutput, stop: AbortSignal): Promise<number> {
    const id = ++this.lastId;
    let grace: NodeJS.Timeout | undefined;
    const killCommand = () => {
      this.send(id, { type: 'kill' });
      grace = setTimeout(() => this.killAll(), KILL_GRACE_MS);
    };
    stop.addEventListener('abort', killCommand);

    const exitCode = await new Promise<number>((exited) => {
      this.running.set(id, { output, exited });
      this.send(id, { type: 'run', command });
    });
    this.running.delete(id);
    stop.removeEventListener('abort', killCommand);
    clearTimeout(grace);

    // The first process exits with 0 or is killed, so any other ending is bubblewrap's own failure.
    if (this.child.exitCode && this.child.exitCode !== KILLED) {
      throw new Error(`The sandbox could not start: ${this.complaint}`);
    }
    return exitCode;
  }

  spawn(command: string, env?: Record<string, string>): SandboxProcess {
    const id = ++this.lastId;
    const running: Running = { exited() {} };
    const exited = new Promise<number>((resolve) => {
      running.exited = (exitCode) => {
        this.running.delete(id);
        resolve(exitCode);
      };
    });
    running.process = new Spawned(exited, (request) => this.send(id, request));
    this.running.set(id, running);
    this.send(id, { type: 'spawn', command, env });
    return running.process;
  }

  async close(): Promise<void> {
    this.killAll();
    await this.gone;
  }

  private killAll(): void {
    this.alive = false;
    this.kill();
  }

  private async listen(): Promise<void> {
    for await (const lines of readRecords(this.child.stdout, '\n')) {
      for (const line of lines) {
        const report = reportSchema.parse(JSON.parse(line));
        const command = this.running.get(report.id);
        if ('output' in report) command?.output?.add(Buffer.from(report.output, 'base64'));
        else if ('data' in report)
          command?.process?.receive(report.stream, Buffer.from(report.data, 'base64'));
        else command?.exited(report.exitCode);
      }
    }
  }

  private send(id: number, request: Request): void {
    this.child.stdin.write(`${JSON.stringify({ id, ...request })}\n`);
  }

  private note(message: string): void {
    this.complaint = (this.complaint + message).slice(0, 2000);
  }
}
