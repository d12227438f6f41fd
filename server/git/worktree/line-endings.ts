import type { TextRule } from './path-rules';

const [NUL, LF, CR] = [0, 10, 13];
const CONTROLS_IN_TEXT = new Set([8, 9, LF, 12, CR, 27]);

/**
 * The bytes that git would store for a file. Files are checked out exactly as stored, and this runs only on
 * those whose bytes have changed, so a file that nobody touched is never rewritten.
 */
export async function normalizeLineEndings(
  content: Buffer,
  rule: () => TextRule,
  storedBefore: () => Promise<Buffer | undefined>,
): Promise<Buffer> {
  if (!content.includes('\r\n') || rule() === 'binary') return content;
  if (rule() === 'auto' && (looksBinary(content) || (await storedBefore())?.includes('\r\n'))) return content;
  return Buffer.from(content.toString('latin1').replaceAll('\r\n', '\n'), 'latin1');
}

/** Git's test: a NUL, a lone CR, or more than one control character in 128. */
function looksBinary(content: Buffer): boolean {
  let controls = 0;
  for (let at = 0; at < content.length; at++) {
    const byte = content.readUInt8(at);
    if (byte === NUL || (byte === CR && content[at + 1] !== LF)) return true;
    if (byte === 127 || (byte < 32 && !CONTROLS_IN_TEXT.has(byte))) controls++;
  }
  return controls > (content.length - controls) >> 7;
}
