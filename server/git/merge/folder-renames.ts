import { groupBy, mostCommon } from '@/server/git/diff/group-by';
import { folderOf, foldersAbove, joinPath, nameOf } from '@/server/git/diff/paths';
import type { Side } from './sides';

/**
 * The files that `adder` put into folders that `mover` renamed, with the path where each would belong. A
 * folder goes where most of its files went. If that is unclear, so is the new path.
 */
export function strandedFiles(adder: Side, mover: Side): { path: string; newPath?: string }[] {
  const destinations = new Map<string, string[]>();
  for (const [folder, votes] of groupBy(folderMoves(mover), ({ from }) => from)) {
    destinations.set(folder, mostCommon(votes.map(({ to }) => to)));
  }
  for (const folder of [...mover.uncertain].flatMap(foldersAbove)) {
    if (mover.contestedFolders.has(folder) && !destinations.has(folder)) destinations.set(folder, []);
  }
  const isSplit = (folder: string) => destinations.get(folder)?.length !== 1;
  const aboveSplit = new Set([...destinations.keys()].filter(isSplit).flatMap(foldersAbove));

  return adder.added.flatMap((path) => {
    const folder = foldersAbove(path).find((above) => destinations.has(above));
    if (folder === undefined) {
      // Git also stops for a split folder inside the one that was added to.
      return mover.contestedFolders.has(folderOf(path)) && aboveSplit.has(folderOf(path)) ? [{ path }] : [];
    }
    const [destination] = destinations.get(folder) ?? [];
    if (destination === undefined || isSplit(folder)) return [{ path }];
    return [{ path, newPath: joinPath(destination, path.slice(folder.length + 1)) }];
  });
}

/** `a/x/f` becoming `b/x/f` speaks for `a/x` becoming `b/x`, and for `a` becoming `b`. */
function* folderMoves({ moves, contestedFolders }: Side): Generator<{ from: string; to: string }> {
  for (const [oldPath, newPath] of moves) {
    let [from, to] = [folderOf(oldPath), folderOf(newPath)];
    while (contestedFolders.has(from)) {
      yield { from, to };
      if (nameOf(from) !== nameOf(to)) break;
      [from, to] = [folderOf(from), folderOf(to)];
    }
  }
}
