/** What the operator lets one sandbox reach besides, such as an external agent's program and its model. */
export interface OperatorGrants {
  /** Host folders, mounted read-only at their own paths. */
  folders?: string[];
  /** Each is `host:port`, reached through the proxy, and may be a private address. */
  trustedHosts?: string[];
  /** Keeps the team's variables from a program that holds the operator's secrets: `NODE_OPTIONS` could read them. */
  withoutVariables?: boolean;
}

/** What one thread's tools may reach. */
export interface Confinement extends OperatorGrants {
  /** The host folder that the thread sees as `/workspace`. */
  root: string;
  writable: boolean;
  /** For a linked worktree: the repository's folder, which commands may read so that `git diff` works. */
  gitCommonDir?: string;
}
