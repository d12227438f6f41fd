/** What one thread's tools may reach. */
export interface Confinement {
  /** The host folder that the thread sees as `/workspace`. */
  root: string;
  writable: boolean;
  /** For a linked worktree: the repository's folder, which commands may read so that `git diff` works. */
  gitCommonDir?: string;
}
