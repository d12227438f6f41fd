import { folderOf, foldersAbove } from '@/server/git/diff/paths';
import { findRenames, type Renames } from '@/server/git/diff/renames';
import type { Oid } from '@/server/git/repository/objects';
import { type TreeChange, treeChanges } from '@/server/git/repository/tree-changes';
import { OTHER_SIDE, type SideName } from './conflict';
import type { MergeContext } from './merge-file';

/** What one side did to the base. */
export interface Side extends Renames {
  changes: Map<string, TreeChange>;
  added: string[];
  /** Folders that this side removed while the other added files to them, and the removed ones inside. */
  contestedFolders: Set<string>;
}

export async function readSides(context: MergeContext, base: Oid): Promise<Record<SideName, Side>> {
  const { objects, trees } = context;
  const changesOf = async (side: SideName) => {
    const list = await treeChanges(objects, base, trees[side].root);
    const added = list.filter(({ before }) => !before).map(({ path }) => path);
    return { list, added, changes: new Map(list.map((change) => [change.path, change])) };
  };
  const changed = { ours: await changesOf('ours'), theirs: await changesOf('theirs') };

  const read = async (side: SideName): Promise<Side> => {
    const { list, added, changes } = changed[side];
    const other = changed[OTHER_SIDE[side]];
    const removedFolders = new Set<string>();
    for (const folder of new Set(list.flatMap(({ path, after }) => (after ? [] : foldersAbove(path))))) {
      if (!(await trees[side].hasFolder(folder))) removedFolders.add(folder);
    }
    const addedTo = new Set(other.added.map(folderOf).filter((folder) => removedFolders.has(folder)));
    const contestedFolders = new Set(
      [...removedFolders].filter((folder) => [folder, ...foldersAbove(folder)].some((up) => addedTo.has(up))),
    );
    const matters = (path: string) => other.changes.has(path) || contestedFolders.has(folderOf(path));
    return {
      changes,
      added,
      contestedFolders,
      ...(await findRenames(objects, list, { matters, removedFolders })),
    };
  };
  return { ours: await read('ours'), theirs: await read('theirs') };
}
