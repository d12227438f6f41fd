import type { DiffHunk, DiffLine, FileChange } from '@/server/protocol/diff';

export type Layout = 'unified' | 'split';

export type DiffRow =
  | { kind: 'hunk'; hunk: DiffHunk }
  | { kind: 'line'; line: DiffLine }
  | { kind: 'pair'; left?: DiffLine; right?: DiffLine };

export function diffRows(hunks: DiffHunk[], layout: Layout): DiffRow[] {
  return hunks.flatMap((hunk): DiffRow[] => [
    { kind: 'hunk', hunk },
    ...(layout === 'split'
      ? pairLines(hunk.lines)
      : hunk.lines.map((line) => ({ kind: 'line', line }) as const)),
  ]);
}

/** Puts the lines that replace others beside them. */
function pairLines(lines: DiffLine[]): DiffRow[] {
  const pairs: Extract<DiffRow, { kind: 'pair' }>[] = [];
  let nextUnmatched = 0;
  for (const line of lines) {
    if (line.kind === 'context') {
      nextUnmatched = pairs.push({ kind: 'pair', left: line, right: line });
    } else if (line.kind === 'deleted') {
      pairs.push({ kind: 'pair', left: line });
    } else {
      const unmatched = pairs[nextUnmatched++];
      if (unmatched) unmatched.right = line;
      else pairs.push({ kind: 'pair', right: line });
    }
  }
  return pairs;
}

/** Each hunk as it read before and as it reads now, since a grammar can follow only one of them at a time. */
export function passagesOf(hunks: DiffHunk[]): DiffLine[][] {
  return hunks.flatMap(({ lines }) => {
    const after = lines.filter(({ kind }) => kind !== 'deleted');
    return after.length === lines.length ? [after] : [lines.filter(({ kind }) => kind !== 'added'), after];
  });
}

/** Carriage returns are worth showing only where some lines have one and others don't. */
export function hasMixedEndings(hunks: DiffHunk[]): boolean {
  const ended = hunks.flatMap(({ lines }) => lines).filter(({ noNewline }) => !noNewline);
  return new Set(ended.map(({ text }) => text.endsWith('\r'))).size > 1;
}

const MODES = { '100644': 'file', '100755': 'executable', '120000': 'link', '160000': 'submodule' };

/** Nothing for an ordinary file that stays one. */
export function describeMode({ oldMode, newMode }: FileChange): string | undefined {
  if (oldMode && newMode && oldMode !== newMode) return `${MODES[oldMode]} → ${MODES[newMode]}`;
  const mode = newMode ?? oldMode;
  return mode && mode !== '100644' ? MODES[mode] : undefined;
}

/** What stands in for the lines of a file that has none to show. */
export function summariseFile({ content, status, additions, deletions }: FileChange): string | undefined {
  if (content === 'binary') return `Binary file ${status}.`;
  if (content === 'too_large') return 'This change is too large to show. The patch holds all of it.';
  if (additions + deletions > 0) return undefined;
  if (status === 'renamed') return 'Renamed, with the same content.';
  return status === 'modified' ? 'The content is the same.' : `Empty file ${status}.`;
}
