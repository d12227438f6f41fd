/** A token can show up without the word before it. */
export function secretParts(values: string[]): string[] {
  return values.map((value) => value.replace(/^(Bearer|Basic|Token) +/i, ''));
}
