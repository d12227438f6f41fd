export type TreeRow<File> = { path: string; name: string; depth: number } & (
  | { kind: 'folder'; isOpen: boolean }
  | { kind: 'file'; file: File }
);

/** The rows of a tree of files, in the order given. A folder that holds only a folder shares its row. */
export function treeRows<File extends { path: string }>(
  files: File[],
  closed: ReadonlySet<string>,
  parent = '',
  depth = 0,
): TreeRow<File>[] {
  return groupByEntry(files, parent).flatMap(([entry, inside]): TreeRow<File>[] => {
    if (!entry.endsWith('/'))
      return inside.map((file) => ({ kind: 'file', path: file.path, name: entry, depth, file }));
    const path = deepestCommonFolder(inside, parent + entry);
    const isOpen = !closed.has(path);
    const folder = { kind: 'folder', path, name: path.slice(parent.length, -1), depth, isOpen } as const;
    return [folder, ...(isOpen ? treeRows(inside, closed, path, depth + 1) : [])];
  });
}

/** A folder's name keeps its slash, since a deleted file may have had the same name. */
function groupByEntry<File extends { path: string }>(files: File[], parent: string): [string, File[]][] {
  const groups = new Map<string, File[]>();
  for (const file of files) {
    const entry = file.path.slice(parent.length, file.path.indexOf('/', parent.length) + 1 || undefined);
    const group = groups.get(entry) ?? [];
    groups.set(entry, group);
    group.push(file);
  }
  return [...groups];
}

function deepestCommonFolder(files: { path: string }[], folder: string): string {
  const [only, other] = groupByEntry(files, folder);
  return only?.[0].endsWith('/') && !other ? deepestCommonFolder(files, folder + only[0]) : folder;
}
