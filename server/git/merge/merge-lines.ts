import type { Span } from '@/server/git/diff/lines/alignment';
import { diffLines } from '@/server/git/diff/lines/diff-lines';
import { joinLines, splitLines } from '@/server/git/diff/lines/text';
import type { SideName } from './conflict';
import type { conflictMarkers } from './markers';

/** Conflicts with no more than this many shared lines between them read better as one. */
const MAX_LINES_BETWEEN = 3;
/** A longer conflict is shown whole, so that a file with many of them stays cheap. */
const MAX_LINES_TO_NARROW = 2000;

type Block =
  { kind: 'shared' | 'edited'; lines: string[] } | { kind: 'conflict'; ours: string[]; theirs: string[] };

/**
 * Merges three texts byte for byte. Edits conflict when they overlap or touch. With `'union'` for markers,
 * both sides of a conflict are kept and the merge is clean. Undefined if the texts are too costly to align.
 */
export function mergeLines(
  texts: Record<'base' | SideName, Buffer>,
  markers: ReturnType<typeof conflictMarkers> | 'union',
): { content: Buffer; clean: boolean } | undefined {
  const base = splitLines(texts.base);
  const sides = { ours: splitLines(texts.ours), theirs: splitLines(texts.theirs) };
  const ours = diffLines(base, sides.ours);
  if (!ours.exact) return undefined;
  const theirs = diffLines(base, sides.theirs);
  if (!theirs.exact) return undefined;

  const blocks = joinNearConflicts(toBlocks(base, sides, { ours: ours.edits, theirs: theirs.edits }));
  const ending = (base[0] ?? sides.ours[0])?.endsWith('\r\n') ? '\r\n' : '\n';
  const ended = (lines: string[]) => lines.map((line) => (line.endsWith('\n') ? line : line + ending));
  const lines = blocks.flatMap((block) => {
    if (block.kind !== 'conflict') return block.lines;
    if (markers === 'union') return [...ended(block.ours), ...block.theirs];
    return ended([markers.open, ...block.ours, markers.middle, ...block.theirs, markers.close]);
  });
  return {
    content: joinLines(lines),
    clean: markers === 'union' || blocks.every(({ kind }) => kind !== 'conflict'),
  };
}

function toBlocks(
  base: string[],
  sides: Record<SideName, string[]>,
  edits: Record<SideName, Span[]>,
): Block[] {
  const blocks: Block[][] = [];
  // How many lines each side has gained on the base so far.
  const gained = { ours: 0, theirs: 0 };
  let done = 0;
  for (const { start, end, last } of clusters(edits)) {
    const linesOf = (side: SideName) => {
      const from = start + gained[side];
      const edit = last[side];
      if (edit) gained[side] = edit.newEnd - edit.oldEnd;
      return sides[side].slice(from, end + gained[side]);
    };
    const [ours, theirs] = [linesOf('ours'), linesOf('theirs')];
    blocks.push(
      [{ kind: 'shared', lines: base.slice(done, start) }],
      last.ours && last.theirs
        ? narrow(ours, theirs)
        : [{ kind: 'edited', lines: last.ours ? ours : theirs }],
    );
    done = end;
  }
  return [...blocks.flat(), { kind: 'shared', lines: base.slice(done) }];
}

/** Stretches of the base whose edits overlap or touch, with each side's last edit in them. */
function clusters(edits: Record<SideName, Span[]>) {
  const found: { start: number; end: number; last: Partial<Record<SideName, Span>> }[] = [];
  const inOrder = (['ours', 'theirs'] as const)
    .flatMap((side) => edits[side].map((edit) => ({ side, edit })))
    .sort((a, b) => a.edit.oldStart - b.edit.oldStart);
  for (const { side, edit } of inOrder) {
    const open = found.at(-1);
    if (open && edit.oldStart <= open.end) {
      open.end = Math.max(open.end, edit.oldEnd);
      open.last[side] = edit;
    } else {
      found.push({ start: edit.oldStart, end: edit.oldEnd, last: { [side]: edit } });
    }
  }
  return found;
}

/** Takes the lines on which both sides agree out of a conflict. If that is all of them, none is left. */
function narrow(ours: string[], theirs: string[]): Block[] {
  if (ours.join('') === theirs.join('')) return [{ kind: 'shared', lines: ours }];
  if (ours.length + theirs.length > MAX_LINES_TO_NARROW) return [{ kind: 'conflict', ours, theirs }];
  const blocks: Block[] = [];
  let done = 0;
  for (const { oldStart, oldEnd, newStart, newEnd } of diffLines(ours, theirs).edits) {
    blocks.push(
      { kind: 'shared', lines: ours.slice(done, oldStart) },
      { kind: 'conflict', ours: ours.slice(oldStart, oldEnd), theirs: theirs.slice(newStart, newEnd) },
    );
    done = oldEnd;
  }
  return [...blocks, { kind: 'shared', lines: ours.slice(done) }];
}

function joinNearConflicts(blocks: readonly Block[]): Block[] {
  const joined: Block[] = [];
  for (const block of blocks) {
    const [earlier, previous] = [joined.at(-2), joined.at(-1)];
    if (block.kind === 'shared' && previous?.kind === 'shared') {
      for (const line of block.lines) previous.lines.push(line);
    } else if (
      block.kind === 'conflict' &&
      earlier?.kind === 'conflict' &&
      previous?.kind === 'shared' &&
      previous.lines.length <= MAX_LINES_BETWEEN
    ) {
      for (const line of [...previous.lines, ...block.ours]) earlier.ours.push(line);
      for (const line of [...previous.lines, ...block.theirs]) earlier.theirs.push(line);
      joined.pop();
    } else {
      joined.push(block);
    }
  }
  return joined;
}
