import type { Actor } from './actor';

export type ReviewAction = 'merge' | 'close' | 'reopen';

export type ChangeRequestState = 'working' | 'open' | 'conflicted' | 'blocked' | 'merged' | 'closed';

/** The project's check, run on the result of a merge. */
export interface CheckResult {
  status: 'running' | 'passed' | 'failed' | 'could_not_run';
  /** The request's head when the check ran, and the merge commit that it ran on. */
  head: string;
  commit: string;
  output: string;
}

export interface ChangeRequest {
  id: string;
  /** The thread whose branch this offers. */
  threadId: string;
  /** The thread whose branch it merges into, or null for the project's branch. */
  targetThreadId: string | null;
  branch: string;
  targetBranch: string;
  base: string;
  head: string;
  state: ChangeRequestState;
  title: string;
  files: number;
  conflicts: string[];
  check: CheckResult | null;
  /** What a person has asked for, until it is done. */
  queued: { action: ReviewAction; actor: Actor; override: boolean } | null;
  /** Why the last merge that a person asked for did not happen, where the state and the check don't say. */
  problem: string | null;
  /** A revision round: the target at `theirs` is merged into the worktree, which goes from tree to tree. */
  revision: { theirs: string; fromTree: string; toTree: string; isLaid: boolean } | null;
  /** Logged before a merge begins, and kept after it: the target branch moves from one commit to the other. */
  merge: { from: string; to: string } | null;
  createdAt: number;
  updatedAt: number;
}

export function isSettled(request: ChangeRequest): boolean {
  return request.state === 'merged' || request.state === 'closed';
}

export function isMerging(request: ChangeRequest): boolean {
  return request.merge !== null && request.state !== 'merged';
}

/** A child's request is its parent's to review. The session's own is a person's. */
export function awaitsPerson(request: ChangeRequest): boolean {
  return request.targetThreadId === null && (request.state === 'open' || request.state === 'conflicted');
}
