import { StringDecoder } from 'node:string_decoder';
import { LIMITS } from '@/server/protocol/limits';

/** The longest start of a text that fits a size in UTF-8. */
export function cutToBytes(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  return text.slice(0, new TextEncoder().encodeInto(text, new Uint8Array(bytes)).read);
}

/** Collects the start of a command's output, as text that any database can store. */
export class CommandOutput {
  truncated = false;
  private text = '';
  private room: number = LIMITS.bashOutputBytes;
  private readonly decoder = new StringDecoder();

  add(bytes: Buffer): void {
    this.keep(this.decoder.write(bytes));
  }

  finish(): string {
    this.keep(this.decoder.end());
    return this.text;
  }

  // Measured after decoding, since a replacement character is three times the byte that it replaces.
  private keep(decoded: string): void {
    if (this.truncated) return;
    const kept = cutToBytes(decoded.replaceAll('\0', '\uFFFD'), this.room);
    this.text += kept;
    this.room -= Buffer.byteLength(kept);
    this.truncated = kept.length < decoded.length;
  }
}
