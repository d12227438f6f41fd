import { EMPTY_TREE, type ObjectStore, type Oid, type TreeEntry } from './objects';
import type { TreeChange } from './tree-changes';

type Edit = Pick<TreeChange, 'path' | 'after'>;

/** Writes the tree that `edits` make of `tree`. Only the folders that they touch are read or written. */
export async function editTree(objects: ObjectStore, tree: Oid, edits: readonly Edit[]): Promise<Oid> {
  if (edits.length === 0) return tree;
  const entries = new Map<string, TreeEntry>(
    (await objects.readTree(tree)).map((entry) => [entry.name, entry]),
  );
  const { here, below } = splitByFolder(edits);
  await Promise.all(
    Array.from(below, async ([name, inner]) => {
      const old = entries.get(name);
      const oid = await editTree(objects, old?.mode === '040000' ? old.oid : EMPTY_TREE, inner);
      if (oid === EMPTY_TREE) entries.delete(name);
      else entries.set(name, { mode: '040000', name, oid });
    }),
  );
  for (const { path: name, after } of here) {
    if (after) entries.set(name, { mode: after.mode, name, oid: after.oid });
    else if (entries.get(name)?.mode !== '040000') entries.delete(name);
  }
  return objects.writeTree([...entries.values()]);
}

/** Parts the items of a folder from those of each subfolder, whose paths are made relative to it. */
export function splitByFolder<T extends { path: string }>(items: readonly T[]) {
  const here: T[] = [];
  const below = new Map<string, T[]>();
  for (const item of items) {
    const slash = item.path.indexOf('/');
    if (slash < 0) {
      here.push(item);
      continue;
    }
    const name = item.path.slice(0, slash);
    const inner = below.get(name) ?? [];
    inner.push({ ...item, path: item.path.slice(slash + 1) });
    below.set(name, inner);
  }
  return { here, below };
}
