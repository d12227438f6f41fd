import type { DiffHunk, DiffLine } from '@/server/protocol/diff';
import type { Span } from './lines/alignment';

const CONTEXT_LINES = 3;

/** Surrounds edits with context, and joins those whose context meets. */
export function toHunks(oldLines: readonly string[], newLines: readonly string[], edits: Span[]): DiffHunk[] {
  const hunks: DiffHunk[] = [];
  let lines: DiffLine[] = [];
  let [oldAt, newAt, oldStart, newStart] = [0, 0, 0, 0];
  const addContext = (count: number) => {
    for (let left = count; left > 0; left--) {
      lines.push({ kind: 'context', ...textOf(newLines[newAt]), oldNumber: ++oldAt, newNumber: ++newAt });
    }
  };

  for (const [index, edit] of edits.entries()) {
    if (lines.length === 0) {
      const lead = Math.min(CONTEXT_LINES, edit.oldStart);
      oldStart = oldAt = edit.oldStart - lead;
      newStart = newAt = edit.newStart - lead;
    }
    addContext(edit.oldStart - oldAt);
    while (oldAt < edit.oldEnd)
      lines.push({ kind: 'deleted', ...textOf(oldLines[oldAt]), oldNumber: ++oldAt });
    while (newAt < edit.newEnd) lines.push({ kind: 'added', ...textOf(newLines[newAt]), newNumber: ++newAt });

    const next = edits[index + 1];
    if (next && next.oldStart - oldAt <= 2 * CONTEXT_LINES) continue;
    addContext(Math.min(CONTEXT_LINES, oldLines.length - oldAt));
    // A range with no lines is named by the line before it.
    hunks.push({
      oldStart: oldAt > oldStart ? oldStart + 1 : oldStart,
      oldLines: oldAt - oldStart,
      newStart: newAt > newStart ? newStart + 1 : newStart,
      newLines: newAt - newStart,
      lines,
    });
    lines = [];
  }
  return hunks;
}

function textOf(line = ''): Pick<DiffLine, 'text' | 'noNewline'> {
  return line.endsWith('\n') ? { text: line.slice(0, -1) } : { text: line, noNewline: true };
}
