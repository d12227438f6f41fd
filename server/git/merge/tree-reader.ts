import { folderOf, nameOf } from '@/server/git/diff/paths';
import type { ObjectStore, Oid, TreeEntry } from '@/server/git/repository/objects';
import type { FileVersion } from '@/server/git/repository/tree-changes';

/** Looks up paths in one tree, reading each folder once. */
export class TreeReader {
  private readonly folders = new Map<string, Map<string, TreeEntry>>();

  constructor(
    private readonly objects: ObjectStore,
    readonly root: Oid,
  ) {}

  async entry(path: string): Promise<TreeEntry | undefined> {
    return (await this.entries(folderOf(path))).get(nameOf(path));
  }

  async file(path: string): Promise<FileVersion | undefined> {
    const entry = await this.entry(path);
    return entry?.mode === '040000' ? undefined : entry;
  }

  async hasFolder(path: string): Promise<boolean> {
    return (await this.entry(path))?.mode === '040000';
  }

  /** By name. Empty if there is no such folder. */
  async entries(folder: string): Promise<ReadonlyMap<string, TreeEntry>> {
    const known = this.folders.get(folder);
    if (known) return known;
    const tree = folder ? await this.entry(folder) : { mode: '040000', oid: this.root };
    const entries = tree?.mode === '040000' ? await this.objects.readTree(tree.oid) : [];
    const byName = new Map(entries.map((entry) => [entry.name, entry]));
    this.folders.set(folder, byName);
    return byName;
  }
}
