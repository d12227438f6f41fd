/** Lines `oldStart` up to `oldEnd` of the old text, and `newStart` up to `newEnd` of the new, from 0. */
export interface Span {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

export interface Side {
  /** Equal lines have equal ids. */
  readonly ids: Int32Array;
  /** 1 for each line that has no partner on the other side. */
  readonly changed: Uint8Array;
}

/** Two texts whose lines are being paired. */
export class Alignment {
  readonly old: Side;
  readonly new: Side;
  readonly distinctLines: number;
  /** False once a bound was met. The pairing is still valid, but git might choose another. */
  exact = true;

  constructor(oldLines: readonly string[], newLines: readonly string[]) {
    const known = new Map<string, number>();
    const toSide = (lines: readonly string[]): Side => {
      const ids = new Int32Array(lines.length);
      lines.forEach((line, index) => {
        const id = known.get(line) ?? known.size;
        if (id === known.size) known.set(line, id);
        ids[index] = id;
      });
      return { ids, changed: new Uint8Array(lines.length) };
    };
    this.old = toSide(oldLines);
    this.new = toSide(newLines);
    this.distinctLines = known.size;
  }

  markChanged(span: Span): void {
    this.old.changed.fill(1, span.oldStart, span.oldEnd);
    this.new.changed.fill(1, span.newStart, span.newEnd);
  }
}

export function hasEmptySide(span: Span): boolean {
  return span.oldStart === span.oldEnd || span.newStart === span.newEnd;
}

/** The parts of `outer` before and after `inner`. */
export function around(outer: Span, inner: Span): [Span, Span] {
  return [
    { ...outer, oldEnd: inner.oldStart, newEnd: inner.newStart },
    { ...outer, oldStart: inner.oldEnd, newStart: inner.newEnd },
  ];
}

/** Drops the lines that both sides share at the start and at the end of a span. */
export function trimShared(oldIds: ArrayLike<unknown>, newIds: ArrayLike<unknown>, span: Span): Span {
  let { oldStart, oldEnd, newStart, newEnd } = span;
  while (oldStart < oldEnd && newStart < newEnd && oldIds[oldStart] === newIds[newStart]) {
    oldStart++;
    newStart++;
  }
  while (oldStart < oldEnd && newStart < newEnd && oldIds[oldEnd - 1] === newIds[newEnd - 1]) {
    oldEnd--;
    newEnd--;
  }
  return { oldStart, oldEnd, newStart, newEnd };
}
