import type { Confinement } from '@/server/protocol/confinement';
import { BubblewrapShell, type Caps } from './bubblewrap/bubblewrap-shell';
import { type Obstacle, probeBubblewrap } from './bubblewrap/probe';
import { type HostFolders, systemView } from './bubblewrap/system-view';
import { WorkspaceFiles } from './files/workspace-files';
import { LimitedShell } from './limited/limited-shell';
import type { Provisions } from './provisions';
import type { Sandbox } from './sandbox';
import { ShellSandbox } from './shell-sandbox';

export type ShellStatus = { kind: 'bubblewrap' } | ({ kind: 'limited' } & Obstacle);

export interface Sandboxes {
  readonly shell: ShellStatus;
  /** Starts nothing until a command runs. */
  open(confinement: Confinement, provisions?: Provisions): Sandbox;
}

export interface SandboxesOptions extends HostFolders {
  /** The bubblewrap program. Left out, it is `bwrap` on the server's PATH. */
  bubblewrapPath?: string;
  caps?: Partial<Caps>;
}

export async function createSandboxes(options: SandboxesOptions): Promise<Sandboxes> {
  const bubblewrap = { program: options.bubblewrapPath ?? 'bwrap', system: systemView(options) };
  const { processes = 512, memoryMib = 4096 } = options.caps ?? {};
  const obstacle = await probeBubblewrap(bubblewrap);
  return {
    shell: obstacle ? { kind: 'limited', ...obstacle } : { kind: 'bubblewrap' },
    open(confinement, provisions = {}) {
      const files = new WorkspaceFiles(confinement);
      const shell = obstacle
        ? new LimitedShell(confinement, files, provisions.variables)
        : new BubblewrapShell(bubblewrap, { processes, memoryMib }, confinement, provisions);
      return new ShellSandbox(files, shell);
    },
  };
}
