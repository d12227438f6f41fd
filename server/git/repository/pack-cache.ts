import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { LRUCache } from 'lru-cache';
import { unlessMissing } from './files';

const BUDGET_BYTES = 512 * 2 ** 20;

/**
 * isomorphic-git loads packs whole into the cache object that it is handed. Each git folder has one such
 * object, weighed by its packs, and all share one budget. They also expire, since the objects that
 * isomorphic-git resolves from deltas pile up in them.
 */
const caches = new LRUCache<string, object>({
  maxSize: BUDGET_BYTES,
  ttl: 10 * 60_000,
  ttlAutopurge: true,
  ignoreFetchAbort: true,
  async fetchMethod(gitFolder, _stale, { options }) {
    // A repository above the budget evicts all others, which beats loading it again for each object.
    options.size = Math.min(BUDGET_BYTES, 2 ** 16 + (await packBytes(gitFolder)));
    return {};
  },
});

async function packBytes(gitFolder: string): Promise<number> {
  const folder = join(gitFolder, 'objects', 'pack');
  const names = (await unlessMissing(readdir(folder))) ?? [];
  const files = await Promise.all(names.map((name) => unlessMissing(stat(join(folder, name)))));
  return files.reduce((sum, file) => sum + (file?.size ?? 0), 0);
}

export function packCache(gitFolder: string): Promise<object> {
  return caches.forceFetch(gitFolder);
}

/** Call when a folder gains a pack, so that it is weighed again, or when it is no longer needed. */
export function dropPackCache(gitFolder: string): void {
  caches.delete(gitFolder);
}
