import { type Alignment, around, hasEmptySide, type Span, trimShared } from './alignment';

/** From this many rounds on, git trades the shortest script for speed, and its result may differ. */
const EXACT_ROUNDS = 256;
const MAX_STEPS = 30_000_000;
const FAR = 2 ** 30;

/** Myers' shortest edit script in linear space, which settles ties as git does. */
export function alignByShortestEdit(alignment: Alignment, spans: readonly Span[]): void {
  const budget = { steps: MAX_STEPS };
  for (const span of spans) {
    const oldAll = alignment.old.ids.subarray(span.oldStart, span.oldEnd);
    const newAll = alignment.new.ids.subarray(span.newStart, span.newEnd);
    const core = trimShared(oldAll, newAll, wholeOf(oldAll, newAll));
    const oldChanged = alignment.old.changed.subarray(span.oldStart).fill(1, core.oldStart, core.oldEnd);
    const newChanged = alignment.new.changed.subarray(span.newStart).fill(1, core.newStart, core.newEnd);
    const oldLines = linesWorthPairing(oldAll, newAll, core.oldStart, core.oldEnd);
    const newLines = linesWorthPairing(newAll, oldAll, core.newStart, core.newEnd);
    for (const line of oldLines) oldChanged[line] = 0;
    for (const line of newLines) newChanged[line] = 0;

    const oldIds = oldLines.map((line) => oldAll[line] ?? 0);
    const newIds = newLines.map((line) => newAll[line] ?? 0);
    const pending = [wholeOf(oldIds, newIds)];
    for (let next = pending.pop(); next; next = pending.pop()) {
      const part = trimShared(oldIds, newIds, next);
      const middle = hasEmptySide(part) ? undefined : findMiddle(oldIds, newIds, part, budget);
      if (budget.steps < 0 || (middle && middle.rounds > EXACT_ROUNDS)) alignment.exact = false;
      if (middle) {
        const { x, y } = middle;
        pending.push(...around(part, { oldStart: x, oldEnd: x, newStart: y, newEnd: y }));
      } else {
        for (const line of oldLines.subarray(part.oldStart, part.oldEnd)) oldChanged[line] = 1;
        for (const line of newLines.subarray(part.newStart, part.newEnd)) newChanged[line] = 1;
      }
    }
  }
}

function wholeOf(oldIds: Int32Array, newIds: Int32Array): Span {
  return { oldStart: 0, oldEnd: oldIds.length, newStart: 0, newEnd: newIds.length };
}

/** Leaves out lines that the other side lacks, and commonplace lines stranded among those. */
function linesWorthPairing(ids: Int32Array, otherIds: Int32Array, start: number, end: number): Int32Array {
  const partners = new Map<number, number>();
  for (const id of otherIds) partners.set(id, (partners.get(id) ?? 0) + 1);
  const counts = ids.subarray(start, end).map((id) => partners.get(id) ?? 0);
  const roughRoot = 2 ** Math.ceil((32 - Math.clz32(ids.length)) / 2);
  const commonplace = Math.min(roughRoot, 1024);

  const neighbours = (index: number, direction: 1 | -1) => {
    const run = { lacking: 0, commonplace: 1 };
    for (let distance = 1; distance <= 100; distance++) {
      const count = counts[index + distance * direction];
      if (count === 0) run.lacking++;
      else if (count !== undefined && count >= commonplace) run.commonplace++;
      else break;
    }
    return run;
  };
  const anyLacking = counts.includes(0);
  const isStranded = (index: number) => {
    const before = neighbours(index, -1);
    if (before.lacking === 0) return false;
    const after = neighbours(index, 1);
    return after.lacking > 0 && before.lacking + after.lacking > 3 * (before.commonplace + after.commonplace);
  };
  return counts
    .map((count, index) =>
      count === 0 || (anyLacking && count >= commonplace && isStranded(index)) ? -1 : start + index,
    )
    .filter((line) => line >= 0);
}

/** Searches from both corners until the paths meet. Diagonal `k` holds the points with `x - y = k`. */
function findMiddle(
  oldIds: Int32Array,
  newIds: Int32Array,
  span: Span,
  budget: { steps: number },
): { x: number; y: number; rounds: number } | undefined {
  const { oldStart, oldEnd, newStart, newEnd } = span;
  const [lowest, highest] = [oldStart - newEnd, oldEnd - newStart];
  const [forwardOrigin, backwardOrigin] = [oldStart - newStart, oldEnd - newEnd];
  const meetGoingForward = (forwardOrigin - backwardOrigin) % 2 !== 0;
  // The furthest x reached on each diagonal, with a spare slot at either end.
  const slot = 1 - lowest;
  const forward = new Int32Array(highest - lowest + 3).fill(-FAR);
  const backward = new Int32Array(forward.length).fill(FAR);
  forward[forwardOrigin + slot] = oldStart;
  backward[backwardOrigin + slot] = oldEnd;
  const topDiagonal = (reach: number) => (reach <= highest ? reach : highest - ((reach - highest) % 2));

  for (let rounds = 1; budget.steps >= 0; rounds++) {
    for (let k = topDiagonal(forwardOrigin + rounds); k >= Math.max(lowest, forwardOrigin - rounds); k -= 2) {
      const from = Math.max((forward[k + slot - 1] ?? 0) + 1, forward[k + slot + 1] ?? 0);
      let x = from;
      while (x < oldEnd && x - k < newEnd && oldIds[x] === newIds[x - k]) x++;
      forward[k + slot] = x;
      budget.steps -= 1 + x - from;
      if (meetGoingForward && (backward[k + slot] ?? FAR) <= x) return { x, y: x - k, rounds };
    }
    for (
      let k = topDiagonal(backwardOrigin + rounds);
      k >= Math.max(lowest, backwardOrigin - rounds);
      k -= 2
    ) {
      const from = Math.min(backward[k + slot - 1] ?? 0, (backward[k + slot + 1] ?? 0) - 1);
      let x = from;
      while (x > oldStart && x - k > newStart && oldIds[x - 1] === newIds[x - k - 1]) x--;
      backward[k + slot] = x;
      budget.steps -= 1 + from - x;
      if (!meetGoingForward && x <= (forward[k + slot] ?? -FAR)) return { x, y: x - k, rounds };
    }
  }
  return undefined;
}
