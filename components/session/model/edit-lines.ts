import { diffLines } from 'diff';

export interface EditLine {
  kind: 'context' | 'added' | 'deleted';
  text: string;
}

// Past this many changed lines, aligning them would hold up the page, and the edit is shown as a rewrite.
const LONGEST_ALIGNMENT = 400;

export function editLines(before: string, after: string): EditLine[] {
  const options = { ignoreNewlineAtEof: true, stripTrailingCr: true, maxEditLength: LONGEST_ALIGNMENT };
  const parts = diffLines(before, after, options);
  if (!parts) return [...lines('deleted', before), ...lines('added', after)];
  return parts.flatMap(({ added, removed, value }) =>
    lines(added ? 'added' : removed ? 'deleted' : 'context', value),
  );
}

function lines(kind: EditLine['kind'], text: string): EditLine[] {
  if (text === '') return [];
  return text
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line) => ({ kind, text: line }));
}
