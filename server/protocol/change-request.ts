export type ChangeRequestState = 'working' | 'open' | 'conflicted' | 'blocked' | 'merged' | 'closed';

/** The project's check, run on the result of a merge. */
export interface CheckResult {
  status: 'running' | 'passed' | 'failed' | 'could_not_run';
  /** The request's head when the check ran. */
  head: string;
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
  /** The project's rules hold this request until a person merges it. */
  needsPerson: boolean;
  /** A merge that was begun: the target branch moves from one commit to the other. */
  merge: { from: string; to: string } | null;
  createdAt: number;
  updatedAt: number;
}

export function isSettled(request: ChangeRequest): boolean {
  return request.state === 'merged' || request.state === 'closed';
}

export function awaitsPerson(request: ChangeRequest): boolean {
  return request.needsPerson && (request.state === 'open' || request.state === 'conflicted');
}
