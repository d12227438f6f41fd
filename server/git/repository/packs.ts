import { closeSync, openSync, readSync } from 'node:fs';
import { readdir, readFile, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { inflate } from './compression';
import { unlessMissing } from './files';
import type { GitObject } from './object-format';
import type { Oid } from './objects';
import { pace } from './pace';
import { applyDelta, parsePackEntry } from './pack-entry';
import { PackIndex } from './pack-index';

// isomorphic-git loads a pack whole, keeps what it resolves without bound, and inflates in JavaScript.
// Here an object costs one read of its own bytes, and all repositories share two bounded caches.

const INDEX_BUDGET = 128 * 2 ** 20;
/** The most that git itself allows; a longer chain is a loop. */
const MAX_DELTA_DEPTH = 4095;

const indexes = new LRUCache<string, PackIndex>({
  maxSize: INDEX_BUDGET,
  sizeCalculation: (index) => Math.min(index.bytes, INDEX_BUDGET),
  ignoreFetchAbort: true,
  fetchMethod: async (pack) =>
    new PackIndex(await readFile(`${pack}.idx`), (await stat(`${pack}.pack`)).size),
});

const resolved = new LRUCache<string, GitObject>({
  maxSize: 64 * 2 ** 20,
  maxEntrySize: 8 * 2 ** 20,
  sizeCalculation: ({ content }) => content.length + 512,
});

/** The packs in one `objects/pack` folder. */
export class Packs {
  private known: string[] = [];

  constructor(private readonly folder: string) {}

  /** Looks in the packs that were there at the last `refresh`. */
  async find(oid: Oid): Promise<GitObject | null> {
    for (const pack of this.known) {
      const index = await indexOf(pack);
      const offset = index?.offsetOf(oid);
      const object = index && offset && (await unlessMissing(readAt(pack, index, offset, 0)));
      // Copied, since the next reader gets the same cached bytes.
      if (object) return { type: object.type, content: Buffer.from(object.content) };
    }
    return null;
  }

  async has(oid: Oid): Promise<boolean> {
    for (const pack of this.known) if ((await indexOf(pack))?.offsetOf(oid)) return true;
    return false;
  }

  async refresh(): Promise<void> {
    const names = (await unlessMissing(readdir(this.folder))) ?? [];
    this.known = names
      .filter((name) => /^pack-.*\.idx$/.test(name))
      .map((name) => join(this.folder, name.slice(0, -4)));
  }
}

/** Null if the pack has gone, as happens when native git repacks. */
async function indexOf(pack: string): Promise<PackIndex | null> {
  return indexes.get(pack) ?? unlessMissing(indexes.forceFetch(pack));
}

async function readAt(pack: string, index: PackIndex, offset: number, depth: number): Promise<GitObject> {
  await pace();
  const key = `${pack}@${offset}`;
  const cached = resolved.get(key);
  if (cached) return cached;
  const entry = parsePackEntry(readRange(`${pack}.pack`, offset, index.lengthAt(offset)));
  const content = await inflate(entry.compressed, entry.size);
  let object: GitObject;
  if (entry.kind === 'whole') {
    object = { type: entry.type, content };
  } else {
    const baseOffset = entry.kind === 'offset-delta' ? offset - entry.distance : index.offsetOf(entry.base);
    if (!baseOffset || depth > MAX_DELTA_DEPTH) throw new Error(`A delta in ${pack} has no base.`);
    const base = await readAt(pack, index, baseOffset, depth + 1);
    object = { type: base.type, content: applyDelta(base.content, content) };
  }
  resolved.set(key, object);
  return object;
}

function readRange(path: string, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  const fd = openSync(path, 'r');
  try {
    return bytes.subarray(0, readSync(fd, bytes, 0, length, offset));
  } finally {
    closeSync(fd);
  }
}
