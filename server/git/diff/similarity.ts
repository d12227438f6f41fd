import { isBinary } from './lines/text';

/** Git's scale for similarity. Sharing its numbers makes borderline renames fall the same way. */
export const IDENTICAL = 60_000;
const BUCKETS = 107_927;
const MAX_CHUNK = 64;
const [LF, CR] = [10, 13];

export interface Fingerprint {
  size: number;
  /** How many bytes lie in chunks of each hash. A chunk is a line, or 64 bytes of a longer one. */
  chunks: Map<number, number>;
}

export function fingerprint(content: Buffer): Fingerprint {
  const chunks = new Map<number, number>();
  const isText = !isBinary(content);
  let [low, high, length] = [0, 0, 0];
  for (let index = 0; index < content.length; index++) {
    const byte = content[index] ?? 0;
    if (isText && byte === CR && content[index + 1] === LF) continue;
    const carry = low >>> 25;
    low = (((low << 7) ^ (high >>> 25)) + byte) | 0;
    high = (high << 7) ^ carry;
    if (++length < MAX_CHUNK && byte !== LF) continue;
    const bucket = ((low + Math.imul(high, 0x61)) >>> 0) % BUCKETS;
    chunks.set(bucket, (chunks.get(bucket) ?? 0) + length);
    low = high = length = 0;
  }
  return { size: content.length, chunks };
}

/** The share of the larger file that both have, from 0 to `IDENTICAL`. */
export function similarity(a: Fingerprint, b: Fingerprint): number {
  let shared = 0;
  for (const [bucket, bytes] of a.chunks) shared += Math.min(bytes, b.chunks.get(bucket) ?? 0);
  return Math.floor((shared * IDENTICAL) / Math.max(a.size, b.size));
}
