import type { Lane, Mark, MarkKind } from './timeline';

/** A stretch of time, in milliseconds. */
export interface Range {
  from: number;
  to: number;
}

const SHORTEST_RANGE_MS = 100;
const WEIGHT: Record<MarkKind, number> = { tool: 0, message: 1, compaction: 2, ask: 3, failure: 4 };
const SECOND = 1000;
const TICK_STEPS = [
  0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800, 3600, 7200, 21_600,
];

/** Positions are shares of the range. Of marks too close to tell apart, the one that matters most is kept. */
export function layOutLane(lane: Lane, range: Range, now: number, slots: number) {
  const share = (at: number) => (at - range.from) / (range.to - range.from);
  const spans = lane.spans
    .map(({ seq, from, to }) => ({
      seq,
      left: Math.max(0, share(from)),
      right: Math.min(1, share(to ?? now)),
      isOpen: to === undefined,
    }))
    .filter(({ left, right }) => left <= right);

  const marks = new Map<number, Mark & { left: number }>();
  for (const mark of lane.marks) {
    const left = share(mark.at);
    if (left < 0 || left > 1) continue;
    const slot = Math.floor(left * slots);
    const rival = marks.get(slot);
    if (!rival || WEIGHT[mark.kind] > WEIGHT[rival.kind]) marks.set(slot, { ...mark, left });
  }
  return { spans, marks: [...marks.values()] };
}

/** Scales a range around a point given as a share of it, and keeps it inside the whole. */
export function zoomRange(range: Range, whole: Range, factor: number, pivot: number): Range {
  const length = range.to - range.from;
  const scaled = Math.max(SHORTEST_RANGE_MS, length * factor);
  return fit(range.from + (length - scaled) * pivot, scaled, whole);
}

export function panRange(range: Range, whole: Range, share: number): Range {
  const length = range.to - range.from;
  return fit(range.from + length * share, length, whole);
}

function fit(start: number, length: number, whole: Range): Range {
  if (length >= whole.to - whole.from) return whole;
  const from = Math.max(whole.from, Math.min(start, whole.to - length));
  return { from, to: from + length };
}

/** At most about `count` round times since `origin`. */
export function ticks(range: Range, origin: number, count: number): { offset: number; left: number }[] {
  const length = range.to - range.from;
  const least = length / count;
  const round = TICK_STEPS.map((seconds) => seconds * SECOND).find((step) => step >= least);
  const day = 86_400 * SECOND;
  const step = round ?? Math.ceil(least / day) * day;
  const result = [];
  for (
    let offset = Math.ceil((range.from - origin) / step) * step;
    origin + offset <= range.to;
    offset += step
  ) {
    result.push({ offset, left: (origin + offset - range.from) / length });
  }
  return result;
}
