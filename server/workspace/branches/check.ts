import { forgetSetUp } from '@/server/environments/set-up';
import type { Oid } from '@/server/git/repository/objects';
import type { CheckResult } from '@/server/protocol/change-request';
import { LIMITS } from '@/server/protocol/limits';
import { Refusal } from '@/server/protocol/refusal';
import type { CommandResult } from '@/server/sandbox/sandbox';
import { requestOf, type Setting, updateRequest } from './setting';
import { openWorktreeSandbox } from './worktree-sandbox';

const OUTPUT_CHARACTERS = 16_000;
// What a shell exits with when the command can't be executed, or isn't there.
const NOT_RUNNABLE = [126, 127];

export function checkOwner(requestId: string): string {
  return `check-${requestId}`;
}

/** Runs the project's check on a commit, in a worktree of its own, and logs how it went on the request. */
export async function runCheck(
  setting: Setting,
  requestId: string,
  commit: Oid,
  signal: AbortSignal,
): Promise<CheckResult> {
  const { head } = requestOf(setting, requestId);
  updateRequest(setting, requestId, { check: { status: 'running', head, commit, output: '' } });
  const outcome = await runCommand(setting, checkOwner(requestId), commit, signal).then(
    judge,
    (error: unknown) => {
      if (!(error instanceof Refusal) && !signal.aborted) setting.reportError(error);
      return couldNotRun(
        error instanceof Refusal ? error.message : 'Its worktree or sandbox could not be set up.',
      );
    },
  );
  const check = { head, commit, ...(signal.aborted ? couldNotRun('It was interrupted.') : outcome) };
  updateRequest(setting, requestId, { check });
  return check;
}

async function runCommand(setting: Setting, owner: string, commit: Oid, signal: AbortSignal) {
  const { pool, rules, services, session } = setting;
  const release = () => forgetSetUp(services, session, owner).then(() => pool.release(owner));
  // A crash may have left one, at another commit.
  await release();
  const sandbox = openWorktreeSandbox(setting, owner, await pool.acquire({ owner, commit }), {
    writable: true,
  });
  try {
    const failure = await sandbox.setUp(signal);
    if (failure) throw new Refusal('conflict', failure);
    return await sandbox.run(rules.check, { timeoutMs: LIMITS.bashLongestMs, signal });
  } finally {
    await sandbox.close();
    await release();
  }
}

function judge({ output, exitCode, timedOut }: CommandResult): Pick<CheckResult, 'status' | 'output'> {
  const tail = output.length > OUTPUT_CHARACTERS ? `…${output.slice(-OUTPUT_CHARACTERS)}` : output;
  if (timedOut)
    return {
      status: 'failed',
      output: `${tail}\nIt was stopped after ${LIMITS.bashLongestMs / 60_000} minutes.`,
    };
  if (NOT_RUNNABLE.includes(exitCode)) return couldNotRun(tail);
  return { status: exitCode === 0 ? 'passed' : 'failed', output: tail };
}

function couldNotRun(output: string): Pick<CheckResult, 'status' | 'output'> {
  return { status: 'could_not_run', output };
}
