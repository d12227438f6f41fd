import { Alignment, type Span } from './alignment';
import { alignByRareLines } from './histogram';
import { alignByShortestEdit } from './myers';
import { slideChanges } from './slide';

export interface LineDiff {
  /** In order, with at least one unchanged line between two edits. */
  edits: Span[];
  /** False if the texts were too costly to align as git does. The edits still turn one into the other. */
  exact: boolean;
}

/**
 * Finds the edits that git finds when it merges, in bounded time. Whether two edits collide depends on which
 * of several valid alignments is chosen, and the diff libraries choose other ones than git.
 */
export function diffLines(oldLines: readonly string[], newLines: readonly string[]): LineDiff {
  const alignment = new Alignment(oldLines, newLines);
  alignByShortestEdit(alignment, alignByRareLines(alignment));
  slideChanges(alignment.old, alignment.new);
  slideChanges(alignment.new, alignment.old);

  const edits: Span[] = [];
  for (let oldEnd = 0, newEnd = 0; oldEnd <= oldLines.length; oldEnd++, newEnd++) {
    const oldStart = oldEnd;
    const newStart = newEnd;
    while (alignment.old.changed[oldEnd]) oldEnd++;
    while (alignment.new.changed[newEnd]) newEnd++;
    if (oldEnd > oldStart || newEnd > newStart) edits.push({ oldStart, oldEnd, newStart, newEnd });
  }
  return { edits, exact: alignment.exact };
}
