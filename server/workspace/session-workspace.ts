import type { Workspace } from '@/server/engine/ports';
import type { OperatorGrants } from '@/server/protocol/confinement';
import type { ThreadState } from '@/server/protocol/thread-state';
import type { Sandbox } from '@/server/sandbox/sandbox';
import type { RequestDesk } from './branches/request-desk';

/** A session's files: what the engine needs of them, and what tools do. */
export interface SessionWorkspace extends Workspace {
  /**
   * Runs a tool call in the thread's sandbox. No merge changes the folder meanwhile. `grants` count only in
   * the call that opens the sandbox.
   */
  withSandbox<Result>(
    thread: ThreadState,
    signal: AbortSignal,
    work: (sandbox: Sandbox) => Promise<Result>,
    grants?: OperatorGrants,
  ): Promise<Result>;
  /** The host folder of the thread's files. */
  rootOf(thread: ThreadState): Promise<string>;
  /** Only on a project. */
  requests?: RequestDesk;
}
