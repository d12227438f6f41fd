import { isUtf8 } from 'node:buffer';

export type Encoding = 'utf-8' | 'latin1' | 'utf-16le' | 'utf-16be';

export const BOM = '\uFEFF';

/** As far as git looks for a NUL. */
const SNIFFED_BYTES = 8000;

/** What the start of a file tells: `bytes` is text in UTF-8 or Latin-1. */
export function sniff(start: Buffer): 'utf-16le' | 'utf-16be' | 'bytes' | 'binary' {
  // UTF-32 starts like UTF-16, with a NUL after the mark.
  if (start[0] === 0xff && start[1] === 0xfe) return start[2] === 0 && start[3] === 0 ? 'binary' : 'utf-16le';
  if (start[0] === 0xfe && start[1] === 0xff) return 'utf-16be';
  return start.subarray(0, SNIFFED_BYTES).includes(0) ? 'binary' : 'bytes';
}

export const byteEncoding = (bytes: Buffer) => (isUtf8(bytes) ? 'utf-8' : 'latin1');

export interface TextFile {
  text: string;
  encoding: Encoding;
  hasBom: boolean;
}

/** Decodes so that `encode` gives the same bytes back. A binary file gives nothing. */
export function decode(bytes: Buffer): TextFile | undefined {
  const kind = sniff(bytes);
  if (kind === 'binary' || (kind !== 'bytes' && bytes.length % 2 === 1)) return undefined;
  const encoding = kind === 'bytes' ? byteEncoding(bytes) : kind;
  const text =
    encoding === 'utf-16be' ? Buffer.from(bytes).swap16().toString('utf-16le') : bytes.toString(encoding);
  const hasBom = text.startsWith(BOM);
  return { text: hasBom ? text.slice(1) : text, encoding, hasBom };
}

export function encode({ text, encoding, hasBom }: TextFile): Buffer {
  const whole = hasBom && !text.startsWith(BOM) ? BOM + text : text;
  return encoding === 'utf-16be' ? Buffer.from(whole, 'utf-16le').swap16() : Buffer.from(whole, encoding);
}

/** The first character of a text that an encoding cannot hold. */
export function misfit(text: string, encoding: Encoding): string | undefined {
  return encoding === 'latin1' ? text.match(/[\u{100}-\u{10FFFF}]/u)?.[0] : undefined;
}
