import { posix } from 'node:path';
import { rgPath } from '@vscode/ripgrep';
import type { Confinement } from '@/server/protocol/confinement';
import type { CommandOutput } from '../command-output';
import { WORKSPACE } from '../files/walk';
import { RIPGREP_FLAGS, ripgrepRecords } from '../ripgrep';
import type { SandboxProcess, Search, SpawnOptions } from '../sandbox';
import type { Shell } from '../shell';
import { type Bubblewrap, launch } from './launch';
import { Supervised } from './supervised';
import { RUNTIME_FOLDER } from './system-view';

const RIPGREP = `${RUNTIME_FOLDER}/rg`;

export class BubblewrapShell implements Shell {
  private readonly started: Supervised[] = [];

  constructor(
    private readonly bubblewrap: Bubblewrap,
    private readonly confinement: Confinement,
  ) {}

  run(command: string, output: CommandOutput, stop: AbortSignal): Promise<number> {
    return this.live().run(command, output, stop);
  }

  spawn(command: string, { env }: SpawnOptions): SandboxProcess {
    return this.live().spawn(command, env);
  }

  /** A command can bring its own sandbox down, and the next one then gets a new one. */
  private live(): Supervised {
    let supervised = this.started.at(-1);
    if (!supervised?.alive) {
      supervised = new Supervised(this.bubblewrap, this.confinement);
      this.started.push(supervised);
    }
    return supervised;
  }

  /** Ripgrep gets a sandbox of its own, where a link swapped in under it leads nowhere. */
  async *search(search: Search): AsyncGenerator<string[]> {
    const args = [
      ...['--ro-bind', rgPath, RIPGREP],
      ...['--ro-bind', this.confinement.root, WORKSPACE],
      ...['--chdir', posix.join(WORKSPACE, search.folder)],
    ];
    const { child, kill } = launch(this.bubblewrap, { args }, [RIPGREP, ...RIPGREP_FLAGS, ...search.args]);
    yield* ripgrepRecords(child, kill, search);
  }

  async close(): Promise<void> {
    await Promise.all(this.started.map((supervised) => supervised.close()));
  }
}
