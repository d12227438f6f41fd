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

/** Compares one file with many at once, spending time only on the chunks that they share. */
export class SimilarityIndex {
  /** The work done so far. */
  steps = 0;
  private readonly holders = new Map<number, { file: number; bytes: number }[]>();

  constructor(private readonly files: readonly Fingerprint[]) {
    for (const [file, { chunks }] of files.entries()) {
      for (const [bucket, bytes] of chunks) {
        const holders = this.holders.get(bucket) ?? [];
        holders.push({ file, bytes });
        this.holders.set(bucket, holders);
      }
    }
  }

  /** For each indexed file, the share of the larger one that both have, from 0 to `IDENTICAL`. */
  scores(other: Fingerprint): number[] {
    const shared = new Uint32Array(this.files.length);
    this.steps += shared.length;
    for (const [bucket, otherBytes] of other.chunks) {
      const holders = this.holders.get(bucket) ?? [];
      for (const { file, bytes } of holders) shared[file] = (shared[file] ?? 0) + Math.min(bytes, otherBytes);
      this.steps += holders.length;
    }
    return this.files.map(({ size }, file) =>
      Math.floor(((shared[file] ?? 0) * IDENTICAL) / Math.max(size, other.size)),
    );
  }
}
