import type { ObjectStore } from '@/server/git/repository/objects';
import type { FileVersion, TreeChange } from '@/server/git/repository/tree-changes';
import { findRenames } from './renames';

/** A changed file. After a rename, `before` is the version at `oldPath`. */
export interface FilePair extends TreeChange {
  oldPath?: string;
}

/** Joins each deleted file with the added one that it became. */
export async function pairRenames(objects: ObjectStore, changes: readonly TreeChange[]): Promise<FilePair[]> {
  const { moves } = await findRenames(objects, changes);
  const origins = new Map(changes.map((change) => [moves.get(change.path), change]));
  return changes
    .filter(({ path }) => !moves.has(path))
    .map((change) => {
      const origin = origins.get(change.path);
      return origin ? { ...change, oldPath: origin.path, before: origin.before } : change;
    });
}

/** The bytes that a diff shows for each side. A submodule is one line that names its commit. */
export function readPair(objects: ObjectStore, { before, after }: FilePair): Promise<[Buffer, Buffer]> {
  const read = async (file: FileVersion | undefined) => {
    if (!file) return Buffer.alloc(0);
    return file.mode === '160000'
      ? Buffer.from(`Subproject commit ${file.oid}\n`)
      : objects.readBlob(file.oid);
  };
  return Promise.all([read(before), read(after)]);
}
