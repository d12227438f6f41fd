import type { ChildProcessWithoutNullStreams } from 'node:child_process';
import { z } from 'zod';
import type { CommandOutput } from '../command-output';
import { readRecords } from '../records';
import type { SandboxProcess } from '../sandbox';
import { KILLED } from '../shell';
import { type ProcessRequest, Spawned } from './spawned';

/** A sandbox that has just been launched, with `supervisor.js` in it. */
export interface SupervisorProcess {
  child: ChildProcessWithoutNullStreams;
  /** Kills every process in the sandbox. `child` exits once they are gone. */
  kill(): void;
  /** For every command. */
  variables: Record<string, string>;
  /** Called once the sandbox is gone. */
  cleanUp(): Promise<void>;
}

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

/** One live sandbox, and the server's end of the conversation with its supervisor. */
export class Supervised {
  alive = true;
  private readonly gone: Promise<unknown>;
  private readonly running = new Map<number, Running>();
  private lastId = 0;
  private complaint = '';

  constructor(private readonly launched: SupervisorProcess) {
    const { child } = launched;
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
      return launched.cleanUp();
    });
  }

  async run(command: string, output: CommandOutput, stop: AbortSignal): Promise<number> {
    if (stop.aborted || !this.alive) return KILLED;
    const id = ++this.lastId;
    let grace: NodeJS.Timeout | undefined;
    const killCommand = () => {
      this.send(id, { type: 'kill' });
      grace = setTimeout(() => this.killAll(), KILL_GRACE_MS);
    };
    stop.addEventListener('abort', killCommand);

    const exitCode = await new Promise<number>((exited) => {
      this.running.set(id, { output, exited });
      this.send(id, { type: 'run', command, env: this.launched.variables });
    });
    this.running.delete(id);
    stop.removeEventListener('abort', killCommand);
    clearTimeout(grace);

    // The first process exits with 0 or is killed, so any other ending is the sandbox's own failure.
    if (this.launched.child.exitCode && this.launched.child.exitCode !== KILLED) {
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
    this.send(id, { type: 'spawn', command, env: { ...this.launched.variables, ...env } });
    return running.process;
  }

  async close(): Promise<void> {
    this.killAll();
    await this.gone;
  }

  private killAll(): void {
    this.alive = false;
    this.launched.kill();
  }

  private async listen(): Promise<void> {
    for await (const lines of readRecords(this.launched.child.stdout, '\n')) {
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
    this.launched.child.stdin.write(`${JSON.stringify({ id, ...request })}\n`);
  }

  private note(message: string): void {
    this.complaint = (this.complaint + message).slice(0, 2000);
  }
}
