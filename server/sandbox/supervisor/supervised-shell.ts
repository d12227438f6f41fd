import type { CommandOutput } from '../command-output';
import type { SandboxProcess, Search, SpawnOptions } from '../sandbox';
import type { Shell } from '../shell';
import { Supervised, type SupervisorProcess } from './supervised';

/** What the sandboxes of operating systems share: their commands are started by a supervisor inside. */
export abstract class SupervisedShell implements Shell {
  private current: Promise<Supervised | undefined> = Promise.resolve(undefined);

  protected abstract startSupervisor(): Promise<SupervisorProcess>;
  abstract search(search: Search): AsyncIterable<string[]>;

  async run(command: string, output: CommandOutput, stop: AbortSignal): Promise<number> {
    return (await this.live()).run(command, output, stop);
  }

  async spawn(command: string, { env }: SpawnOptions): Promise<SandboxProcess> {
    return (await this.live()).spawn(command, env);
  }

  async close(): Promise<void> {
    await (await this.current)?.close();
  }

  /** A command can bring its own sandbox down, and the next one then gets a new one. */
  private live(): Promise<Supervised> {
    const live = this.current.then(async (last) => {
      if (last?.alive) return last;
      await last?.close();
      return new Supervised(await this.startSupervisor());
    });
    this.current = live.catch(() => undefined);
    return live;
  }
}
