import type { DiffLine } from '@/server/protocol/diff';

const QUOTED_CHARACTERS = 300;

/** A line, and what it said. After a revision, a comment is shown in the diff only if both still hold. */
export interface Anchor {
  path: string;
  /** A removed line has its number in the base, and any other its number in the head. */
  isRemoved: boolean;
  line: number;
  code: string;
}

export interface LineComment extends Anchor {
  text: string;
}

export function anchorOf(path: string, line: DiffLine): Anchor {
  const code = line.text.trim().slice(0, QUOTED_CHARACTERS);
  return line.kind === 'deleted'
    ? { path, isRemoved: true, line: line.oldNumber, code }
    : { path, isRemoved: false, line: line.newNumber, code };
}

export function anchorKey({ path, isRemoved, line, code }: Anchor): string {
  return JSON.stringify([path, isRemoved, line, code]);
}

export function describeLine({ isRemoved, line }: Anchor): string {
  return `${isRemoved ? 'removed line' : 'line'} ${line}`;
}

/** Those that say something, in the order of the diff's files. */
export function writtenComments(comments: LineComment[]): LineComment[] {
  return comments
    .filter(({ text }) => text.trim())
    .sort((a, b) => (a.path === b.path ? a.line - b.line : a.path < b.path ? -1 : 1));
}

/** The one message that a review becomes. It quotes each line, since the numbers shift as the agent edits. */
export function reviewMessage(head: string, note: string, comments: LineComment[]): string {
  const remarks = writtenComments(comments).map((comment) => {
    const place = `${asCode(JSON.stringify(comment.path).slice(1, -1))}, ${describeLine(comment)}:`;
    return [place, ...(comment.code ? [`> ${asCode(comment.code)}`] : []), '', comment.text.trim()].join(
      '\n',
    );
  });
  const opening = `I reviewed your changes at ${head.slice(0, 7)}. Please revise them.`;
  return [opening, note.trim(), ...remarks].filter(Boolean).join('\n\n');
}

/** A Markdown code span that no backtick in the text can end. */
function asCode(text: string): string {
  const longest = Math.max(0, ...(text.match(/`+/g) ?? []).map((run) => run.length));
  const fence = '`'.repeat(longest + 1);
  return longest > 0 ? `${fence} ${text} ${fence}` : fence + text + fence;
}
