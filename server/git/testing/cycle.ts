import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { editTree } from '../repository/edit-tree';
import { signatureNow } from '../repository/object-format';
import type { Oid } from '../repository/objects';
import type { Repository } from '../repository/repository';
import { treeChanges } from '../repository/tree-changes';
import type { WorktreePool } from '../worktree/pool';

/**
 * Branches from the parent of `target`, commits a file, merges `target` and releases. Run again after a
 * crash, it does only what is left.
 */
export async function runCycle(repository: Repository, pool: WorktreePool, owner: string, target: Oid) {
  const { objects } = repository;
  const author = signatureNow({ name: 'Test', email: 'test@example.com' });
  const treeOf = async (commit: Oid) => (await objects.readCommit(commit)).tree;
  const [base] = (await objects.readCommit(target)).parents;
  const worktree = await pool.acquire({ owner, commit: base, branch: owner });
  if ((await worktree.head()) === base) {
    writeFileSync(join(worktree.path, 'work'), owner);
    writeFileSync(join(worktree.path, 'ignored'), owner);
    await worktree.commit({ message: 'Work', author });
  }
  const head = await worktree.head();
  if (!(await objects.readCommit(head)).parents.includes(target)) {
    const changes = await treeChanges(objects, await treeOf(base), await treeOf(target));
    const tree = await editTree(objects, await treeOf(head), changes);
    const merge = { tree, parents: [head, target], author, committer: author, message: 'Merge' };
    await repository.swapRef(`refs/heads/${owner}`, head, await objects.writeCommit(merge));
  }
  const { tree, parents } = await objects.readCommit(await worktree.head());
  await worktree.move(await treeOf(parents[0]), tree);
  await worktree.commit({ message: 'Nothing should be left', author });
  await pool.release(owner);
}
