import { join } from 'node:path';
import { cloneRepository } from '../remote/clone';
import { signatureNow } from '../repository/object-format';
import { WorktreePool } from '../worktree/pool';
import { author, type Files, git, nativeCheckout, temporaryFolder } from './native-git';

export const saving = (message = 'Save work') => ({ message, author: signatureNow(author) });

/** A project cloned from a native checkout (or from a new one with these files), and its pool. */
export async function projectWith(files: Files | string) {
  const checkout = typeof files === 'string' ? files : nativeCheckout(files);
  const home = temporaryFolder();
  const repository = await cloneRepository(join(home, 'repository.git'), { kind: 'local', path: checkout });
  const poolFolder = join(home, 'worktrees');
  const pool = await WorktreePool.open(repository, poolFolder);
  return { checkout, repository, pool, poolFolder, main: git(checkout, 'rev-parse', 'HEAD') };
}
