'use client';

import { useVirtualizer } from '@tanstack/react-virtual';
import { ChevronLeft, ChevronRight, Maximize, ZoomIn, ZoomOut } from 'lucide-react';
import { useEffect, useEffectEvent, useMemo, useRef, useState } from 'react';
import { Button, IconButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { cn } from '@/components/ui/cn';
import { formatDuration } from '@/components/ui/format';
import { useNow } from '@/components/ui/relative-time';
import { Spinner } from '@/components/ui/spinner';
import { useStoreValue, useViewer } from '../context';
import { panRange, type Range, ticks, zoomRange } from '../model/timeline-layout';
import { flattenTree } from '../model/tree-rows';
import { LANE_PIXELS, MARKS, TimelineLane } from './timeline-lane';

const TRACK_INSET = 16;
const SLOT_PIXELS = 10;
const TICK_PIXELS = 70;
const LABEL_PIXELS = 20;

/** A lane for each thread, over the session's whole life or the part zoomed into. */
export function TimelineView({ selectedId }: { selectedId: string }) {
  const { store } = useViewer();
  const { timeline } = store;
  useEffect(() => void timeline.load(), [timeline]);
  useStoreValue(() => timeline.version);
  const threads = useStoreValue((current) => current.threads);
  const state = useStoreValue(({ tree }) => tree.state);
  const rows = useMemo(() => flattenTree(threads, new Set()), [threads]);

  const isRunning = state.status === 'running';
  const clock = useNow(isRunning ? 1000 : null);
  const origin = store.tree.coordinator.createdAt;
  const whole = { from: origin, to: Math.max(isRunning ? clock : 0, state.updatedAt, origin + 100) };
  const [zoomed, setZoomed] = useState<Range>();
  const range = zoomed ?? whole;
  // Zoomed out, the view grows with the session.
  const show = (next: Range) => setZoomed(next === whole ? undefined : next);

  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => LANE_PIXELS,
    overscan: 3,
  });
  const width = Math.max(TICK_PIXELS, (list.scrollRect?.width ?? 0) - 2 * TRACK_INSET);

  const onWheel = useEffectEvent((event: WheelEvent, left: number) => {
    const { ctrlKey, metaKey, deltaX, deltaY, clientX } = event;
    if (ctrlKey || metaKey)
      show(zoomRange(range, whole, Math.exp(deltaY / 200), (clientX - left - TRACK_INSET) / width));
    else if (Math.abs(deltaX) > Math.abs(deltaY)) show(panRange(range, whole, deltaX / width));
    else return;
    event.preventDefault();
  });
  useEffect(() => {
    const element = scroller.current;
    // React's own wheel listeners are passive, and could not keep the browser from zooming the page.
    const listener = (event: WheelEvent) => onWheel(event, element?.getBoundingClientRect().left ?? 0);
    element?.addEventListener('wheel', listener, { passive: false });
    return () => element?.removeEventListener('wheel', listener);
  }, []);

  return (
    <div className="flex h-full flex-col">
      <div className="flex h-9 shrink-0 items-center gap-0.5 pr-2 pl-4">
        <span className="mr-auto flex items-center gap-1.5 text-muted-foreground text-xs tabular-nums">
          {formatDuration(range.to - range.from)}
          {zoomed && ` of ${formatDuration(whole.to - whole.from)}`}
          {timeline.status === 'loading' && <Spinner label="Loading" className="size-3" />}
        </span>
        <IconButton
          size="sm"
          label="Earlier"
          disabled={!zoomed}
          onClick={() => show(panRange(range, whole, -0.5))}
        >
          <ChevronLeft />
        </IconButton>
        <IconButton
          size="sm"
          label="Later"
          disabled={!zoomed}
          onClick={() => show(panRange(range, whole, 0.5))}
        >
          <ChevronRight />
        </IconButton>
        <IconButton
          size="sm"
          label="Zoom in"
          shortcut="mod+scroll"
          onClick={() => show(zoomRange(range, whole, 0.5, 0.5))}
        >
          <ZoomIn />
        </IconButton>
        <IconButton
          size="sm"
          label="Zoom out"
          disabled={!zoomed}
          onClick={() => show(zoomRange(range, whole, 2, 0.5))}
        >
          <ZoomOut />
        </IconButton>
        <IconButton size="sm" label="Show the whole session" disabled={!zoomed} onClick={() => show(whole)}>
          <Maximize />
        </IconButton>
      </div>
      {timeline.status === 'failed' && (
        <Callout
          tone="danger"
          className="m-2"
          action={
            <Button size="sm" onClick={() => timeline.load()}>
              Try again
            </Button>
          }
        >
          The timeline could not be loaded.
        </Callout>
      )}
      <div
        aria-hidden
        className="h-5 shrink-0 overflow-hidden border-b px-4 text-2xs text-muted-foreground tabular-nums"
      >
        <div className="relative h-full">
          {ticks(range, origin, width / TICK_PIXELS).map(({ offset, left }) => (
            <span
              key={offset}
              className="absolute inset-y-0 whitespace-nowrap border-l pl-1"
              style={{ left: `${left * 100}%` }}
            >
              {(1 - left) * width > LABEL_PIXELS && tickLabel(offset)}
            </span>
          ))}
        </div>
      </div>
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto overflow-x-hidden">
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const thread = rows[index]?.thread;
            return (
              thread && (
                <div
                  key={thread.id}
                  className={cn('absolute inset-x-0 px-4', thread.id === selectedId && 'bg-muted')}
                  style={{ top: start, height: LANE_PIXELS }}
                >
                  <TimelineLane
                    thread={thread}
                    lane={timeline.lanes.get(thread.id)}
                    range={range}
                    now={whole.to}
                    slots={width / SLOT_PIXELS}
                  />
                </div>
              )
            );
          })}
        </div>
      </div>
      <ul
        aria-label="Legend"
        className="flex shrink-0 flex-wrap justify-between gap-x-2 border-t px-4 py-1.5 text-2xs text-muted-foreground"
      >
        {Object.values(MARKS).map(({ name, look }) => (
          <li key={name} className="flex items-center gap-1">
            <span className={look} />
            {name}
          </li>
        ))}
      </ul>
    </div>
  );
}

function tickLabel(ms: number): string {
  return ms < 60_000 ? `${ms / 1000}s` : formatDuration(ms).replace(/ 0[sm]$/, '');
}
