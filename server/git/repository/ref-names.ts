import { Refusal } from '@/server/protocol/refusal';

export const BRANCHES = 'refs/heads/';
export const REMOTE_BRANCHES = 'refs/remotes/origin/';

const FORBIDDEN = /[\p{Cc} ~^:?*[\\]|\.\.|@\{|\.$/u;

/** The rules of `git check-ref-format`, for full names under `refs/`, within what a file system can hold. */
export function isRefName(name: string): boolean {
  const isPart = (part: string) =>
    part !== '' && !part.startsWith('.') && !part.endsWith('.lock') && Buffer.byteLength(part) <= 250;
  return (
    name.startsWith('refs/') && name.length <= 1000 && !FORBIDDEN.test(name) && name.split('/').every(isPart)
  );
}

export function checkedRefName(name: string): string {
  if (isRefName(name)) return name;
  throw new Refusal(
    'invalid',
    `${JSON.stringify(name)} is not a valid git ref name. Use letters, digits, "-", "_" and "/".`,
  );
}

/** The ref of a branch: `main` gives `refs/heads/main`. */
export function branchRef(branch: string): string {
  return checkedRefName(BRANCHES + branch);
}
