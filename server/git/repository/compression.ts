import { promisify } from 'node:util';
import zlib from 'node:zlib';

/** Below this, a trip to the thread pool costs more than the work. */
const INLINE_BYTES = 2 ** 16;
const deflateInPool = promisify(zlib.deflate);
const inflateInPool = promisify(zlib.inflate);

export async function deflate(content: Buffer): Promise<Buffer> {
  return (content.length < INLINE_BYTES ? zlib.deflateSync : deflateInPool)(content, { level: 1 });
}

/** With the size known, the result takes no more memory than it needs. */
export async function inflate(compressed: Buffer, size?: number): Promise<Buffer> {
  const options = size === undefined ? {} : { chunkSize: size + 64, maxOutputLength: size + 1 };
  return ((size ?? compressed.length) < INLINE_BYTES ? zlib.inflateSync : inflateInPool)(compressed, options);
}
