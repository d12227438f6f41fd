import { z } from 'zod';
import { FieldRefusal } from './errors';

const MOST_PAIRS = 16;

export const metadataPatchSchema = z
  .record(z.string().min(1).max(64), z.string().max(512).nullable(), {
    error: ({ code }) => (code === 'invalid_key' ? 'A key has 1 to 64 characters' : undefined),
  })
  .nullish();

/** Null deletes a key. */
export function mergeMetadata(
  current: Record<string, string>,
  patch: z.infer<typeof metadataPatchSchema>,
): Record<string, string> {
  const pairs = Object.entries({ ...current, ...patch }).flatMap(([key, value]) =>
    value === null ? [] : [[key, value] as const],
  );
  if (pairs.length > MOST_PAIRS) throw new FieldRefusal('metadata', `Holds at most ${MOST_PAIRS} pairs`);
  return Object.fromEntries(pairs);
}
