import type { Confinement } from '@/server/protocol/confinement';
import { BubblewrapShell, type Caps } from './bubblewrap/bubblewrap-shell';
import { type Obstacle, probeBubblewrap } from './bubblewrap/probe';
import { type HostFolders, systemView } from './bubblewrap/system-view';
import { WorkspaceFiles } from './files/workspace-files';
import { LimitedShell } from './limited/limited-shell';
import type { Provisions } from './provisions';
import type { Sandbox } from './sandbox';
import { probeSeatbelt } from './seatbelt/probe';
import { SeatbeltShell } from './seatbelt/seatbelt-shell';
import type { Shell } from './shell';
import { ShellSandbox } from './shell-sandbox';

export type ShellStatus = { kind: 'bubblewrap' | 'seatbelt' } | ({ kind: 'limited' } & Obstacle);

export interface Sandboxes {
  readonly shell: ShellStatus;
  /** Starts nothing until a command runs. */
  open(confinement: Confinement, provisions?: Provisions): Sandbox;
}

export interface SandboxesOptions extends HostFolders {
  /** The bubblewrap program. Left out, it is `bwrap` on the server's PATH. */
  bubblewrapPath?: string;
  /** The Seatbelt program, used in the place of bubblewrap.  */
  seatbeltPath?: string;
  caps?: Partial<Caps>;
}

type OpenShell = (confinement: Confinement, provisions: Provisions, files: WorkspaceFiles) => Shell;

const openLimited: OpenShell = (confinement, { variables }, files) =>
  new LimitedShell(confinement, files, variables);

export async function createSandboxes(options: SandboxesOptions): Promise<Sandboxes> {
  const { seatbeltPath } = options;
  const { kind, open, obstacle } = await (seatbeltPath
    ? trySeatbelt(options, seatbeltPath)
    : tryBubblewrap(options));
  return obstacle
    ? { shell: { kind: 'limited', ...obstacle }, open: opener(openLimited) }
    : { shell: { kind }, open };
}

async function tryBubblewrap(options: SandboxesOptions) {
  const bubblewrap = { program: options.bubblewrapPath ?? 'bwrap', system: systemView(options) };
  const { processes = 512, memoryMib = 4096 } = options.caps ?? {};
  const open = opener(
    (confinement, provisions) =>
      new BubblewrapShell(bubblewrap, { processes, memoryMib }, confinement, provisions),
  );
  return { kind: 'bubblewrap' as const, open, obstacle: await probeBubblewrap(bubblewrap) };
}

async function trySeatbelt(folders: HostFolders, program: string) {
  const open = opener(
    (confinement, provisions) => new SeatbeltShell({ ...folders, program }, confinement, provisions),
  );
  return { kind: 'seatbelt' as const, open, obstacle: await probeSeatbelt(open) };
}

function opener(openShell: OpenShell): Sandboxes['open'] {
  return (confinement, provisions = {}) => {
    const files = new WorkspaceFiles(confinement);
    return new ShellSandbox(files, openShell(confinement, provisions, files));
  };
}
