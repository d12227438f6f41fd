const MAX_BYTES = 8 * 1024 * 1024;
const MAX_LINES = 250_000;

/** Such a file is not compared or merged line by line. */
export function isTooLarge(content: Buffer): boolean {
  if (content.length > MAX_BYTES) return true;
  let lines = 0;
  for (let at = content.indexOf(0x0a); at >= 0; at = content.indexOf(0x0a, at + 1)) {
    if (++lines > MAX_LINES) return true;
  }
  return false;
}

/** Git's test: a NUL among the first 8,000 bytes. */
export function isBinary(content: Buffer): boolean {
  return content.subarray(0, 8000).includes(0);
}

/** Lines keep their endings and hold one character per byte, so `joinLines` restores any encoding. */
export function splitLines(content: Buffer): string[] {
  return content.toString('latin1').match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function joinLines(lines: readonly string[]): Buffer {
  return Buffer.from(lines.join(''), 'latin1');
}
