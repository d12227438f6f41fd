import fs from 'node:fs';
import { readFile, stat } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import zlib from 'node:zlib';
import git from 'isomorphic-git';
import { LRUCache } from 'lru-cache';
import pLimit from 'p-limit';
import { Refusal } from '@/server/protocol/refusal';
import { hasCode, makeFolderDurably, unlessMissing, writeDurably } from './files';
import {
  checkedOid,
  formatCommit,
  formatTree,
  type GitObject,
  hashObject,
  type ObjectType,
  objectHeader,
  parseCommit,
  parseTree,
} from './object-format';
import { type Commit, EMPTY_TREE, type ObjectStore, type Oid, type TreeEntry } from './objects';
import { packCache } from './pack-cache';

const deflate = promisify(zlib.deflate);
const inflate = promisify(zlib.inflate);

/** Callers may ask for thousands of objects at once; this bounds the open files. */
const withOpenFile = pLimit(64);

/** Keyed by folder too: knowing an id must not open another repository's object. */
const trees = new LRUCache<string, readonly TreeEntry[]>({
  maxSize: 200_000,
  sizeCalculation: (entries) => entries.length + 1,
});

/** The objects of one git folder. An object is on disk by the time its write resolves. */
export class ObjectDatabase implements ObjectStore {
  private readonly writes = new Map<Oid, Promise<void>>();

  constructor(private readonly gitFolder: string) {}

  readBlob(oid: Oid): Promise<Buffer> {
    return this.readAs('blob', oid);
  }

  writeBlob(content: Uint8Array): Promise<Oid> {
    return this.write('blob', content);
  }

  async readTree(oid: Oid): Promise<readonly TreeEntry[]> {
    const key = this.gitFolder + oid;
    const entries = trees.get(key) ?? parseTree(await this.readAs('tree', oid));
    trees.set(key, entries);
    return entries;
  }

  async writeTree(entries: readonly TreeEntry[]): Promise<Oid> {
    return this.write('tree', formatTree(entries));
  }

  async readCommit(oid: Oid): Promise<Commit> {
    return parseCommit(await this.readAs('commit', oid));
  }

  async writeCommit(commit: Commit): Promise<Oid> {
    if (commit.tree === EMPTY_TREE) await this.writeTree([]);
    return this.write('commit', formatCommit(commit));
  }

  /** Any object as it is stored, or null if the repository lacks it. */
  async find(oid: Oid): Promise<GitObject | null> {
    if (checkedOid(oid) === EMPTY_TREE) return { type: 'tree', content: Buffer.alloc(0) };
    return withOpenFile(async () => (await this.findLoose(oid)) ?? this.findPacked(oid));
  }

  async readAs(type: ObjectType, oid: Oid): Promise<Buffer> {
    const object = await this.find(oid);
    if (object?.type !== type) throw new Refusal('not_found', `The repository has no ${type} ${oid}.`);
    return object.content;
  }

  async write(type: ObjectType, content: Uint8Array): Promise<Oid> {
    const oid = hashObject(type, content);
    const writing =
      this.writes.get(oid) ??
      withOpenFile(() => this.writeLoose(oid, type, content)).finally(() => this.writes.delete(oid));
    this.writes.set(oid, writing);
    await writing;
    return oid;
  }

  private loosePath(oid: Oid): string {
    return join(this.gitFolder, 'objects', oid.slice(0, 2), oid.slice(2));
  }

  private async writeLoose(oid: Oid, type: ObjectType, content: Uint8Array): Promise<void> {
    const path = this.loosePath(oid);
    if (await unlessMissing(stat(path))) return;
    const [compressed] = await Promise.all([
      deflate(Buffer.concat([objectHeader(type, content.length), content]), { level: 1 }),
      makeFolderDurably(dirname(path)),
    ]);
    await writeDurably(path, compressed);
  }

  /** Native zlib works off the event loop; isomorphic-git's does not. */
  private async findLoose(oid: Oid): Promise<GitObject | null> {
    const compressed = await unlessMissing(readFile(this.loosePath(oid)));
    if (!compressed) return null;
    const stored = await inflate(compressed);
    const type = stored.toString('latin1', 0, stored.indexOf(0x20)) as ObjectType;
    return { type, content: stored.subarray(stored.indexOf(0) + 1) };
  }

  private async findPacked(oid: Oid): Promise<GitObject | null> {
    const cache = await packCache(this.gitFolder);
    try {
      const read = await git.readObject({ fs, gitdir: this.gitFolder, oid, cache, format: 'content' });
      // Copied, because the cache may hand the same bytes to the next reader.
      return { type: read.type as ObjectType, content: Buffer.from(read.object as Uint8Array) };
    } catch (error) {
      if (hasCode(error, 'NotFoundError')) return null;
      throw error;
    }
  }
}
