export const linesOf = (text: string) => text.split('\n').flatMap((line) => line.trim() || []);

/** Reads `Name: value` or `NAME=value`, one to a line. Its error repeats no line, since any may be a secret. */
export function readSecrets(text: string, separator: ':' | '='): Record<string, string> {
  const pairs = linesOf(text).map((line, index) => {
    const at = line.indexOf(separator);
    if (at < 1) throw new Error(`Entry ${index + 1} needs a name, "${separator}" and a value.`);
    return [line.slice(0, at).trim(), line.slice(at + 1).trim()];
  });
  return Object.fromEntries(pairs);
}
