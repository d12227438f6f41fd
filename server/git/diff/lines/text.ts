/** Larger files are not compared or merged line by line. */
export const MAX_TEXT_BYTES = 8 * 1024 * 1024;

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
