'use client';

import { MessageSquarePlus } from 'lucide-react';
import { type MouseEvent, useMemo } from 'react';
import { flushSync } from 'react-dom';
import { CODE, CodeText, LINE_NUMBER, WRAPPED } from '@/components/files/code/code-text';
import { tokensOf, useHighlighting } from '@/components/files/code/use-highlighting';
import { WindowedRows } from '@/components/files/code/windowed-rows';
import { cn } from '@/components/ui/cn';
import type { DiffHunk, DiffLine, FileDiff } from '@/server/protocol/diff';
import { anchorKey, anchorOf, describeLine } from '../comments';
import { useDraft } from '../draft';
import { CommentEditor } from './comment-editor';
import { diffRows, hasMixedEndings, type Layout, passagesOf } from './diff-rows';

const KINDS = {
  context: { sign: '', tint: '' },
  added: { sign: '+', tint: 'bg-success-soft' },
  deleted: { sign: '−', tint: 'bg-danger-soft' },
};

export interface LineOptions {
  layout: Layout;
  isWrapped: boolean;
  mayComment: boolean;
}

export function DiffLines({ diff, ...options }: LineOptions & { diff: FileDiff }) {
  const { path, hunks, status } = diff;
  // Such a file has one side only.
  const layout = status === 'added' || status === 'deleted' ? 'unified' : options.layout;
  const isWrapped = options.isWrapped || options.layout === 'split';
  const rows = useMemo(() => diffRows(hunks, layout), [hunks, layout]);
  const showsReturns = useMemo(() => hasMixedEndings(hunks), [hunks]);
  useHighlighting(
    path,
    useMemo(() => passagesOf(hunks), [hunks]),
  );
  const look = { path, isWrapped, showsReturns, mayComment: options.mayComment };

  return (
    <div
      tabIndex={isWrapped ? undefined : 0}
      className={cn('overflow-x-auto rounded-b-[7px] -outline-offset-2', CODE)}
    >
      <div className={isWrapped ? undefined : 'w-max min-w-full'}>
        <WindowedRows rows={rows}>
          {(row, index) => {
            if (row.kind === 'hunk') return <HunkHeader key={index} hunk={row.hunk} />;
            if (row.kind === 'line') return <Line key={index} {...look} line={row.line} />;
            return (
              <div key={index} className="grid grid-cols-2 divide-x">
                {row.left ? <Line {...look} line={row.left} side="old" /> : <div className="bg-sidebar" />}
                {row.right ? <Line {...look} line={row.right} side="new" /> : <div className="bg-sidebar" />}
              </div>
            );
          }}
        </WindowedRows>
      </div>
    </div>
  );
}

function HunkHeader({ hunk: { oldStart, oldLines, newStart, newLines } }: { hunk: DiffHunk }) {
  return (
    <div className="select-none bg-primary-soft/60 px-3 text-muted-foreground">
      {`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`}
    </div>
  );
}

interface LineProps {
  path: string;
  line: DiffLine;
  /** Unset in a unified diff. */
  side?: 'old' | 'new';
  isWrapped: boolean;
  showsReturns: boolean;
  mayComment: boolean;
}

function Line({ path, line, side, isWrapped, showsReturns, mayComment }: LineProps) {
  const { byAnchor, setComment } = useDraft();
  const { sign, tint } = KINDS[line.kind];
  const anchor = anchorOf(path, line);
  // A split diff shows an unchanged line twice, and its comment once.
  const takesComment = mayComment && !(side === 'old' && line.kind === 'context');
  const comment = takesComment ? byAnchor.get(anchorKey(anchor)) : undefined;

  function openComment({ currentTarget }: MouseEvent) {
    if (!comment) flushSync(() => setComment(anchor, ''));
    currentTarget.closest('[data-line]')?.querySelector('textarea')?.focus();
  }

  const numbers = (
    <>
      {side !== 'new' && (
        <span className={cn('w-9 sm:w-12', LINE_NUMBER)}>{'oldNumber' in line && line.oldNumber}</span>
      )}
      {side !== 'old' && (
        <span className={cn('w-9 sm:w-12', LINE_NUMBER)}>{'newNumber' in line && line.newNumber}</span>
      )}
      <span className="w-5 select-none text-center text-muted-foreground">{sign}</span>
    </>
  );
  return (
    <div data-line={line.kind} className={cn('min-w-0', tint)}>
      <div className="group flex">
        {takesComment ? (
          <button
            type="button"
            aria-label={`Comment on ${describeLine(anchor)}`}
            className="group/button relative flex shrink-0 -outline-offset-2"
            onClick={openComment}
          >
            {numbers}
            <span className="absolute right-0 hidden size-5 items-center justify-center rounded bg-primary text-primary-foreground group-hover:flex group-focus-visible/button:flex">
              <MessageSquarePlus className="size-3.5" />
            </span>
          </button>
        ) : (
          <span className="flex shrink-0">{numbers}</span>
        )}
        <span className={cn('pr-3 pl-1', isWrapped ? WRAPPED : 'whitespace-pre')}>
          <CodeText text={line.text} tokens={tokensOf(line)} />
          {showsReturns && line.text.endsWith('\r') && <Remark>CRLF</Remark>}
          {line.noNewline && <Remark>no newline at end</Remark>}
        </span>
      </div>
      {comment && (
        <div className="border-y bg-sidebar">
          <div className="sticky left-0 max-w-[min(42rem,88vw)] p-2">
            <CommentEditor comment={comment} />
          </div>
        </div>
      )}
    </div>
  );
}

function Remark({ children }: { children: string }) {
  return (
    <span className="ml-2 select-none whitespace-nowrap rounded bg-muted px-1 font-sans text-2xs text-muted-foreground">
      {children}
    </span>
  );
}
