import type { Confinement } from '@/server/protocol/confinement';
import { BubblewrapShell } from './bubblewrap/bubblewrap-shell';
import { type Obstacle, probeBubblewrap } from './bubblewrap/probe';
import { type HostFolders, systemView } from './bubblewrap/system-view';
import { WorkspaceFiles } from './files/workspace-files';
import { LimitedShell } from './limited/limited-shell';
import type { Sandbox } from './sandbox';
import { ShellSandbox } from './shell-sandbox';

export type ShellStatus = { kind: 'bubblewrap' } | ({ kind: 'limited' } & Obstacle);

export interface Sandboxes {
  readonly shell: ShellStatus;
  /** Starts nothing until a command runs. */
  open(confinement: Confinement): Sandbox;
}

export interface SandboxesOptions extends HostFolders {
  /** The bubblewrap program. Left out, it is `bwrap` on the server's PATH. */
  bubblewrapPath?: string;
}

export async function createSandboxes(options: SandboxesOptions): Promise<Sandboxes> {
  const bubblewrap = { program: options.bubblewrapPath ?? 'bwrap', system: systemView(options) };
  const obstacle = await probeBubblewrap(bubblewrap);
  return {
    shell: obstacle ? { kind: 'limited', ...obstacle } : { kind: 'bubblewrap' },
    open(confinement) {
      const files = new WorkspaceFiles(confinement);
      const shell = obstacle
        ? new LimitedShell(confinement, files)
        : new BubblewrapShell(bubblewrap, confinement);
      return new ShellSandbox(files, shell);
    },
  };
}
