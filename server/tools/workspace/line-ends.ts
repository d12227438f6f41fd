export const toLf = (text: string) => text.replaceAll('\r\n', '\n');

export type LineEnd = '\n' | '\r\n';

/** The line end that most of a text's lines have, if any has one. */
export function usualLineEnd(text: string): LineEnd | undefined {
  let lines = 0;
  let crlfLines = 0;
  for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) {
    lines++;
    if (text[at - 1] === '\r') crlfLines++;
  }
  if (lines === 0) return undefined;
  return crlfLines * 2 > lines ? '\r\n' : '\n';
}

/**
 * Replaces each match, taking CRLF and LF as the same. The rest of the text stays as it is, even where its
 * line ends are mixed, and a replacement gets those of the text that it replaces.
 */
export function replaceAcrossLineEnds(
  text: string,
  oldText: string,
  newText: string,
): { text: string; count: number } {
  const needle = toLf(oldText);
  const replacements = { '\n': toLf(newText), '\r\n': toLf(newText).replaceAll('\n', '\r\n') };
  const fileLineEnd = usualLineEnd(text) ?? '\n';

  let position = 0;
  /** Takes the original of the next `length` characters of the LF text. */
  const take = (length: number) => {
    const start = position;
    for (let left = length; left > 0; left--)
      position += text[position] === '\r' && text[position + 1] === '\n' ? 2 : 1;
    return text.slice(start, position);
  };

  const gaps = toLf(text).split(needle).slice(0, -1);
  const edited = gaps.map(
    (gap) => take(gap.length) + replacements[usualLineEnd(take(needle.length)) ?? fileLineEnd],
  );
  return { text: edited.join('') + text.slice(position), count: gaps.length };
}
