import { randomUUID } from 'node:crypto';
import fs from 'node:fs';
import { rm, stat, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import git from 'isomorphic-git';
import { Refusal } from '@/server/protocol/refusal';
import { renameDurably, sync } from '../repository/files';
import { pace } from '../repository/pace';
import { brokenAnswer } from './packets';
import type { TransferOptions } from './source';

/** Indexing holds a pack in memory. */
export const MAX_PACK_BYTES = 2 ** 30;
const EMPTY_PACK_BYTES = 32;

/** Adds a pack to a git folder. Readers see it only once it is whole, indexed and on disk. */
export async function installPack(
  gitFolder: string,
  pack: AsyncIterable<Buffer>,
  { onProgress, signal }: TransferOptions,
): Promise<void> {
  const folder = join(gitFolder, 'objects', 'pack');
  const id = randomUUID().replaceAll('-', '');
  const incoming = `tmp_${id}`;
  const parts = ['pack', 'idx'];
  try {
    await writeFile(join(folder, `${incoming}.pack`), pack, { signal });
    const { size } = await stat(join(folder, `${incoming}.pack`));
    if (size === EMPTY_PACK_BYTES) return;
    if (size > MAX_PACK_BYTES) throw new Refusal('too_large', 'The source has over 1 GiB of new history.');
    await git
      .indexPack({
        fs,
        dir: folder,
        gitdir: gitFolder,
        filepath: `${incoming}.pack`,
        async onProgress({ phase, loaded, total }) {
          onProgress?.({ phase: phase === 'Receiving objects' ? 'Indexing objects' : phase, loaded, total });
          await pace();
        },
      })
      .catch(() => Promise.reject(brokenAnswer()));
    signal?.throwIfAborted();
    await Promise.all(parts.map((part) => sync(join(folder, `${incoming}.${part}`))));
    for (const part of parts)
      await renameDurably(join(folder, `${incoming}.${part}`), join(folder, `pack-${id}.${part}`));
  } finally {
    await Promise.all(parts.map((part) => rm(join(folder, `${incoming}.${part}`), { force: true })));
  }
}
