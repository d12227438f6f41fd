import { Refusal } from '@/server/protocol/refusal';
import { CommandOutput } from './command-output';
import type { WorkspaceFiles } from './files/workspace-files';
import type { CommandResult, RunOptions, Sandbox, SandboxProcess, Search, SpawnOptions } from './sandbox';
import { KILLED, type Shell } from './shell';

/** Holds either shell to the same time-out, abort and output limit. */
export class ShellSandbox implements Sandbox {
  private closed = false;

  constructor(
    readonly files: WorkspaceFiles,
    private readonly shell: Shell,
  ) {}

  async run(command: string, { timeoutMs, signal }: RunOptions): Promise<CommandResult> {
    this.admit(command);
    if (signal?.aborted) return { output: '', exitCode: KILLED, timedOut: false, truncated: false };

    const output = new CommandOutput();
    const stop = new AbortController();
    const abort = () => stop.abort();
    const timer = setTimeout(() => stop.abort('timeout'), timeoutMs);
    signal?.addEventListener('abort', abort);
    try {
      const exitCode = await this.shell.run(command, output, stop.signal);
      const timedOut = exitCode === KILLED && stop.signal.reason === 'timeout';
      return { output: output.finish(), exitCode, timedOut, truncated: output.truncated };
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', abort);
    }
  }

  async spawn(command: string, options: SpawnOptions = {}): Promise<SandboxProcess> {
    this.admit(command);
    return this.shell.spawn(command, options);
  }

  search(search: Search): AsyncIterable<string[]> {
    return this.shell.search(search);
  }

  close(): Promise<void> {
    this.closed = true;
    return this.shell.close();
  }

  private admit(command: string): void {
    if (this.closed) throw new Refusal('conflict', 'The sandbox has closed, so the command did not run.');
    if (command.includes('\0')) {
      throw new Refusal('invalid', "A command cannot hold a NUL character. To print one, use printf '\\0'.");
    }
  }
}
