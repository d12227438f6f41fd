import { read, readSync } from 'node:fs';
import { StringDecoder } from 'node:string_decoder';
import { promisify } from 'node:util';
import { KIB, MIB } from '@/server/protocol/limits';
import type { OpenFile } from '@/server/sandbox/files/workspace-files';
import { BOM, byteEncoding, sniff } from './encoding';
import { PAGE_BYTES } from './workspace-tool';

const readAsync = promisify(read);

/** Longer than a page, even when CRLF shrinks to LF. */
const WINDOW_LENGTH = 2 * PAGE_BYTES + 8;
const FIRST_READ_BYTES = 64 * KIB;

export type TextWindow =
  | { kind: 'binary' }
  | { kind: 'past_end'; lines: number }
  /** The rest of the file, or more of it than fits a page. */
  | { kind: 'text'; text: string };

/** A window may end inside a character, which says nothing of the file's encoding. */
function decodeBytes(window: string, isCut: boolean): string {
  const bytes = Buffer.from(window, 'latin1');
  const judged = isCut ? Buffer.from(window.replace(/[\xc0-\xff][\x80-\xbf]{0,3}$/, ''), 'latin1') : bytes;
  return byteEncoding(judged) === 'utf-8' ? new StringDecoder().write(bytes) : window;
}

/** Reads a file from a line on. A small file takes one system call, and a huge one is never held whole. */
export async function readWindow(
  { fd, size }: OpenFile,
  firstLine: number,
  signal: AbortSignal,
): Promise<TextWindow> {
  let buffer = Buffer.allocUnsafe(Math.min(size, FIRST_READ_BYTES));
  let chunk = buffer.subarray(0, readSync(fd, buffer));
  const kind = sniff(chunk);
  if (kind === 'binary') return { kind };

  // Bytes pass as Latin-1, which costs little and loses nothing, until the window shows what they are.
  const wide = kind === 'bytes' ? undefined : new TextDecoder(kind);
  let line = 1;
  let endsInsideLine = false;
  let window = '';

  for (let position = chunk.length; chunk.length > 0; position += chunk.length) {
    const text = wide?.decode(chunk, { stream: true }) ?? chunk.toString('latin1');
    let start = 0;
    for (let end = text.indexOf('\n'); line < firstLine && end !== -1; end = text.indexOf('\n', start)) {
      start = end + 1;
      line++;
    }
    endsInsideLine = start < text.length;
    if (line === firstLine) window += text.slice(start, start + WINDOW_LENGTH - window.length);
    if (window.length === WINDOW_LENGTH || position >= size) break;

    signal.throwIfAborted();
    if (buffer.length < MIB / 2) buffer = Buffer.allocUnsafe(MIB / 2);
    chunk = buffer.subarray(0, (await readAsync(fd, buffer, 0, buffer.length, position)).bytesRead);
  }

  if (window === '') return { kind: 'past_end', lines: endsInsideLine ? line : line - 1 };
  const text = wide ? window : decodeBytes(window, window.length === WINDOW_LENGTH);
  return { kind: 'text', text: firstLine === 1 && text.startsWith(BOM) ? text.slice(1) : text };
}
