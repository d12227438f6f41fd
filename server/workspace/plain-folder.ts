// The files of a session with no project: one folder, and a private repository of how it was at each turn.
import { existsSync } from 'node:fs';
import { cp } from 'node:fs/promises';
import { join } from 'node:path';
import { editTree } from '@/server/git/repository/edit-tree';
import { makeFolderDurably } from '@/server/git/repository/files';
import { EMPTY_TREE, type Oid } from '@/server/git/repository/objects';
import { Repository } from '@/server/git/repository/repository';
import { treeChanges } from '@/server/git/repository/tree-changes';
import { checkOut } from '@/server/git/worktree/checkout';
import { scanChanges } from '@/server/git/worktree/scan';
import { signature } from './signature';

export interface SessionKey {
  teamId: string;
  id: string;
}

export function sessionFolder(dataDir: string, { teamId, id }: SessionKey): string {
  return join(dataDir, 'teams', teamId, 'sessions', id);
}

/** It is made when a tool first needs it. */
export function plainRoot(dataDir: string, session: SessionKey): string {
  return join(sessionFolder(dataDir, session), 'files');
}

function historyFolder(dataDir: string, session: SessionKey): string {
  return join(sessionFolder(dataDir, session), 'history.git');
}

function openHistory(dataDir: string, session: SessionKey): Promise<Repository> {
  return Repository.create(historyFolder(dataDir, session));
}

/** Undefined while there is no folder. */
export async function checkpointPlainFolder(dataDir: string, session: SessionKey): Promise<Oid | undefined> {
  const root = plainRoot(dataDir, session);
  if (!existsSync(root)) return undefined;
  const { objects } = await openHistory(dataDir, session);
  const { changes } = await scanChanges(objects, root, new Map(), 0);
  const tree = await editTree(objects, EMPTY_TREE, changes);
  const author = signature();
  return objects.writeCommit({ tree, parents: [], author, committer: author, message: 'Checkpoint\n' });
}

export async function restorePlainFolder(
  dataDir: string,
  from: SessionKey,
  commit: Oid,
  to: SessionKey,
): Promise<void> {
  // The new session inherits the earlier turns, and can be retried from those too.
  await cp(historyFolder(dataDir, from), historyFolder(dataDir, to), { recursive: true });
  const { objects } = await openHistory(dataDir, to);
  const root = plainRoot(dataDir, to);
  await makeFolderDurably(root);
  await checkOut(
    objects,
    root,
    await treeChanges(objects, EMPTY_TREE, (await objects.readCommit(commit)).tree),
  );
}
