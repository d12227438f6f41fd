'use client';

import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, MessagesSquare } from 'lucide-react';
import { useCallback, useEffect, useEffectEvent, useRef, useState } from 'react';
import { useCommands } from '@/components/shell/commands';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { SkeletonRows } from '@/components/ui/skeleton';
import { EmptyState } from '@/components/ui/states';
import { useStoreValue, useViewer } from '../context';
import type { Target } from '../selection';
import { useTranscript } from '../use-transcript';
import { Choices } from './disclosure';
import { Row } from './row';
import { AT_END_PIXELS, useFollowing } from './use-following';
import { WholeTextProvider } from './whole-text';

const PAGE_WITHIN_PIXELS = 600;

/** One thread's conversation. Give it the thread's id as its key. */
export function TranscriptList({ threadId, target }: { threadId: string; target: Target }) {
  const { select } = useViewer();
  const { transcript, view } = useTranscript(threadId);
  const { items, hasNewer, status } = view;
  const streamingId = useStoreValue((store) => (hasNewer ? undefined : store.draft(threadId)?.replyId));
  const [choices] = useState(() => new Map<string, boolean>());
  const scroller = useRef<HTMLElement>(null);
  const count = items.length + (streamingId ? 1 : 0);
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    estimateSize: () => 56,
    getItemKey: useCallback(
      (index: number) => items[index]?.key ?? streamingId ?? index,
      [items, streamingId],
    ),
    overscan: 8,
    paddingStart: 12,
    paddingEnd: 16,
    // Rows stay in place when an earlier page comes in above them. Staying at the end is `useFollowing`'s job.
    anchorTo: 'end',
    scrollEndThreshold: -1,
  });
  const { isFollowing, setFollowing } = useFollowing(scroller, !hasNewer, target.seq === undefined);

  const pending = useRef<number>(undefined);
  const goTo = useEffectEvent(({ seq }: Target) => {
    pending.current = seq;
    setFollowing(seq === undefined);
    void transcript.show(seq);
  });
  useEffect(() => goTo({ seq: target.seq, jumps: target.jumps }), [target.seq, target.jumps]);

  const targetRow = target.seq === undefined ? undefined : transcript.rowOf(target.seq);
  useEffect(() => {
    const element = scroller.current;
    if (!element || transcript.view !== view || status !== 'ready') return;
    if (pending.current !== undefined) {
      pending.current = undefined;
      if (targetRow === -1 && !hasNewer) setFollowing(true);
      else
        list.scrollToIndex(targetRow === undefined || targetRow === -1 ? count - 1 : targetRow, {
          align: 'center',
        });
    }
    const below = element.scrollHeight - element.scrollTop - element.clientHeight;
    if (view.hasOlder && element.scrollTop < PAGE_WITHIN_PIXELS) void transcript.loadOlder();
    else if (below < PAGE_WITHIN_PIXELS) void transcript.loadNewer();
  });

  const toLatest = () => select(threadId);
  useCommands([
    { group: 'Threads', label: 'Jump to the latest', icon: ArrowDown, shortcut: 'l', run: toLatest },
  ]);

  return (
    <div className="@container relative min-h-0 flex-1">
      <section
        ref={scroller}
        aria-label="Transcript"
        // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
        tabIndex={0}
        className="h-full overflow-y-auto overflow-x-hidden -outline-offset-2 [overflow-anchor:none]"
      >
        {/* As wide as the pane, so that rows line up with the composer whether or not there is a scroll bar. */}
        <div className="relative w-[100cqw]" style={{ height: list.getTotalSize() }}>
          <WholeTextProvider>
            <Choices value={choices}>
              {list.getVirtualItems().map(({ key, index, start }) => (
                <div
                  key={key}
                  ref={list.measureElement}
                  data-index={index}
                  className="absolute inset-x-0 top-0"
                  style={{ transform: `translateY(${start}px)` }}
                >
                  <Row
                    id={String(key)}
                    threadId={threadId}
                    item={items[index]}
                    isTarget={index === targetRow}
                  />
                </div>
              ))}
            </Choices>
          </WholeTextProvider>
        </div>
      </section>
      <div className="pointer-events-none absolute inset-0 mx-auto flex max-w-3xl flex-col px-7 py-4 *:pointer-events-auto">
        {count === 0 && status === 'opening' && <SkeletonRows />}
        {count === 0 && status === 'ready' && (
          <EmptyState
            icon={MessagesSquare}
            title="Nothing here yet"
            description="The conversation appears here as soon as this thread reads its first message."
            className="my-auto"
          />
        )}
        {status === 'failed' && (
          <Callout
            tone="danger"
            action={
              <Button size="sm" onClick={() => transcript.retry()}>
                Try again
              </Button>
            }
          >
            A part of the transcript could not be loaded.
          </Callout>
        )}
        {!isFollowing && count > 0 && (hasNewer || !list.isAtEnd(AT_END_PIXELS)) && (
          <Button size="sm" className="mx-auto mt-auto rounded-full px-3 shadow-overlay" onClick={toLatest}>
            <ArrowDown />
            Jump to the latest
          </Button>
        )}
      </div>
    </div>
  );
}
