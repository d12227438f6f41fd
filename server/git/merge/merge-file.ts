import { setImmediate } from 'node:timers/promises';
import { isBinary, isTooLarge } from '@/server/git/diff/lines/text';
import { sameVersion, typeOf } from '@/server/git/diff/versions';
import type { ObjectStore } from '@/server/git/repository/objects';
import type { FileVersion } from '@/server/git/repository/tree-changes';
import { mergeDriver } from './attributes';
import type { ConflictKind, Labels, SideName } from './conflict';
import { conflictMarkers } from './markers';
import { mergeLines } from './merge-lines';
import type { TreeReader } from './tree-reader';

const LFS_POINTER = 'version https://git-lfs.github.com/spec/';

export interface MergeContext {
  objects: ObjectStore;
  trees: Record<SideName, TreeReader>;
  labels: Labels;
  /**
   * Above 0 while merge bases are merged into one. There a conflict that markers cannot show yields the
   * older version, so that both ways of settling it count as changes later.
   */
  depth: number;
}

export type Versions = Partial<Record<'base' | SideName, FileVersion>>;

export interface MergedFile {
  file?: FileVersion;
  conflict?: ConflictKind;
  /** The side whose version could not be merged into `file`, and needs a path of its own. */
  displaced?: { side: SideName; file: FileVersion };
}

/** Merges the three versions of one file, any of which may be missing. */
export async function mergeFile(
  context: MergeContext,
  path: string,
  versions: Versions,
): Promise<MergedFile> {
  const { base, ours, theirs } = versions;
  if (sameVersion(ours, theirs) || sameVersion(base, theirs)) return { file: ours };
  if (sameVersion(base, ours)) return { file: theirs };
  const isInner = context.depth > 0;
  if (!ours || !theirs) return { file: isInner ? base : (ours ?? theirs), conflict: 'modify_delete' };

  const type = typeOf(ours);
  if (type !== typeOf(theirs) || type !== 'file') {
    const conflict = type !== typeOf(theirs) || type === 'file' ? 'type' : type;
    if (isInner) return { file: base, conflict };
    return type === 'file'
      ? { file: theirs, conflict, displaced: { side: 'ours', file: ours } }
      : { file: ours, conflict, displaced: { side: 'theirs', file: theirs } };
  }

  const mode = ours.mode === base?.mode ? theirs.mode : ours.mode;
  const modesClash = ours.mode !== theirs.mode && ours.mode !== base?.mode && theirs.mode !== base?.mode;
  const { oid, conflict, unmerged } = await mergeContent(context, path, { base, ours, theirs });
  return {
    file: { mode, oid },
    conflict: conflict ?? (modesClash ? 'mode' : undefined),
    displaced: unmerged ? { side: 'theirs', file: theirs } : undefined,
  };
}

async function mergeContent(
  { objects, trees, labels, depth }: MergeContext,
  path: string,
  { base, ours, theirs }: Versions & Record<SideName, FileVersion>,
): Promise<{ oid: string; conflict?: ConflictKind; unmerged?: true }> {
  if (ours.oid === theirs.oid || theirs.oid === base?.oid) return { oid: ours.oid };
  if (ours.oid === base?.oid) return { oid: theirs.oid };

  const texts = {
    base: base && typeOf(base) === 'file' ? await objects.readBlob(base.oid) : Buffer.alloc(0),
    ours: await objects.readBlob(ours.oid),
    theirs: await objects.readBlob(theirs.oid),
  };
  const giveUp = async (conflict: ConflictKind) =>
    depth > 0
      ? { oid: await objects.writeBlob(texts.base), conflict }
      : { oid: ours.oid, conflict, unmerged: true as const };

  // Git heeds the side that is checked out. That could be either, so the more careful one counts.
  const drivers = [
    await mergeDriver(objects, trees.ours, path),
    await mergeDriver(objects, trees.theirs, path),
  ];
  const contents = Object.values(texts);
  if (drivers.includes('binary') || contents.some((text) => isBinary(text) || isLfsPointer(text))) {
    return giveUp('binary');
  }
  if (contents.some(isTooLarge)) return giveUp('too_large');

  // Lets the server answer others between one costly file and the next.
  await setImmediate();
  const isUnion = drivers.every((driver) => driver === 'union');
  const merged = mergeLines(texts, isUnion ? 'union' : conflictMarkers(labels, depth));
  if (!merged) return giveUp('too_large');
  const oid = await objects.writeBlob(merged.content);
  return merged.clean ? { oid } : { oid, conflict: base ? 'content' : 'add_add' };
}

function isLfsPointer(content: Buffer): boolean {
  return content.toString('latin1', 0, LFS_POINTER.length) === LFS_POINTER;
}
