import { type Alignment, around, hasEmptySide, type Span } from './alignment';

/** A line that occurs more often than this makes a poor anchor. */
const MAX_OCCURRENCES = 64;
/** Line visits for one pair of texts: about half a second. */
const MAX_STEPS = 40_000_000;
const NONE = -1;

/**
 * The histogram diff, with which git merges: anchor on the shared run whose lines are rarest, then do the
 * same before and after it. Returns the spans that it could not settle.
 */
export function alignByRareLines(alignment: Alignment): Span[] {
  const finder = new AnchorFinder(alignment);
  const unsettled: Span[] = [];
  const pending: Span[] = [
    { oldStart: 0, oldEnd: alignment.old.ids.length, newStart: 0, newEnd: alignment.new.ids.length },
  ];
  for (let span = pending.pop(); span; span = pending.pop()) {
    const anchor = hasEmptySide(span) ? 'nothing_shared' : finder.find(span);
    if (anchor === 'nothing_shared') alignment.markChanged(span);
    else if (typeof anchor === 'object') pending.push(...around(span, anchor));
    else unsettled.push(span);
    if (anchor === 'out_of_steps') alignment.exact = false;
  }
  return unsettled;
}

class AnchorFinder {
  private steps = 0;
  /** By line id, within the span at hand: how often it occurs on the old side, and where first. */
  private readonly counts: Int32Array;
  private readonly firsts: Int32Array;
  /** By old line: where the same line occurs next. */
  private readonly nexts: Int32Array;

  constructor(private readonly alignment: Alignment) {
    this.counts = new Int32Array(alignment.distinctLines);
    this.firsts = new Int32Array(alignment.distinctLines);
    this.nexts = new Int32Array(alignment.old.ids.length);
  }

  find(span: Span): Span | 'nothing_shared' | 'repetitive' | 'out_of_steps' {
    if (this.steps > MAX_STEPS) return 'out_of_steps';
    const { counts, firsts, nexts } = this;
    const { ids } = this.alignment.old;
    for (let line = span.oldEnd - 1; line >= span.oldStart; line--) {
      const id = ids[line] ?? 0;
      const count = counts[id] ?? 0;
      nexts[line] = count === 0 ? NONE : (firsts[id] ?? NONE);
      firsts[id] = line;
      counts[id] = count + 1;
    }
    this.steps += span.oldEnd - span.oldStart + span.newEnd - span.newStart;
    const anchor = this.rarestRun(span);
    for (let line = span.oldStart; line < span.oldEnd; line++) counts[ids[line] ?? 0] = 0;
    return anchor;
  }

  private rarestRun(span: Span): ReturnType<AnchorFinder['find']> {
    const { counts, firsts, nexts } = this;
    const oldIds = this.alignment.old.ids;
    const newIds = this.alignment.new.ids;
    let best: Span | undefined;
    let bestLength = 1;
    let bestRarity = MAX_OCCURRENCES + 1;
    let sharesLines = false;

    for (let line = span.newStart, resume = line + 1; line < span.newEnd; line = resume++) {
      const id = newIds[line] ?? 0;
      const count = counts[id] ?? 0;
      if (count === 0) continue;
      sharesLines = true;
      if (count > bestRarity) continue;

      for (let match = firsts[id] ?? NONE; match !== NONE; ) {
        const shift = line - match;
        const lowest = Math.max(span.oldStart, span.newStart - shift);
        const highest = Math.min(span.oldEnd, span.newEnd - shift);
        let start = match;
        let end = match + 1;
        let rarity = count;
        while (start > lowest && oldIds[start - 1] === newIds[start - 1 + shift]) {
          rarity = Math.min(rarity, counts[oldIds[--start] ?? 0] ?? 0);
        }
        while (end < highest && oldIds[end] === newIds[end + shift]) {
          rarity = Math.min(rarity, counts[oldIds[end++] ?? 0] ?? 0);
        }
        if (end - start > bestLength || rarity < bestRarity) {
          best = { oldStart: start, oldEnd: end, newStart: start + shift, newEnd: end + shift };
          bestLength = end - start;
          bestRarity = rarity;
        }
        resume = Math.max(resume, end + shift);
        this.steps += end - start;
        while (match !== NONE && match < end) match = nexts[match] ?? NONE;
      }
      if (this.steps > MAX_STEPS) return 'out_of_steps';
    }
    if (!sharesLines) return 'nothing_shared';
    return best && bestRarity <= MAX_OCCURRENCES ? best : 'repetitive';
  }
}
