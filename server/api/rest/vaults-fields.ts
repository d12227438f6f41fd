import type { z } from 'zod';
import { lineUpTo } from '@/server/protocol/limits';
import { mergeMetadata, type metadataPatchSchema } from './metadata';
import { createdRange, type resourceQuery } from './paging';

export const displayNameSchema = lineUpTo(255);

/** From and to the JSON that a row holds. */
export function patchedMetadata(patch: z.infer<typeof metadataPatchSchema>, stored = '{}'): string {
  return JSON.stringify(mergeMetadata(JSON.parse(stored), patch));
}

export function listFilter(asked: z.infer<typeof resourceQuery>) {
  return { createdAt: createdRange(asked), archivedAt: asked.include_archived ? undefined : null };
}
