'use client';

import { useVirtualizer } from '@tanstack/react-virtual';
import { CircleAlert, X } from 'lucide-react';
import { useMemo, useRef, useState } from 'react';
import { IconButton } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { CopyButton } from '@/components/ui/copy-button';
import { formatDateTime, formatDuration } from '@/components/ui/format';
import { Checkbox } from '@/components/ui/toggle';
import type { SessionEvent } from '@/server/protocol/events';
import { CodeBox } from '../call-input';
import { useViewer } from '../context';
import { eventLines } from '../model/event-lines';
import { ThreadLink } from '../thread-link';
import { useTranscript } from '../use-transcript';
import { LoadEarlier } from './load-earlier';

const ROW_PIXELS = 26;

/** The thread's events as they were logged, newest first. */
export function RawEvents({ threadId, targetSeq }: { threadId: string; targetSeq?: number }) {
  const { events } = useTranscript(threadId).view;
  const [onlyFailures, setOnlyFailures] = useState(false);
  const all = useMemo(() => eventLines(events).reverse(), [events]);
  const failures = all.filter((line) => line.isFailure);
  const lines = onlyFailures ? failures : all;
  const target = events.find((event) => event.seq === targetSeq);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: lines.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PIXELS,
    overscan: 8,
  });
  return (
    <div className="flex h-full flex-col">
      <div className="flex h-9 shrink-0 items-center justify-between border-b pr-2 pl-4">
        <Checkbox
          checked={onlyFailures}
          onCheckedChange={setOnlyFailures}
          label={`Only failures (${failures.length})`}
        />
        <LoadEarlier threadId={threadId} />
      </div>
      <div ref={scroller} className="min-h-0 flex-1 overflow-y-auto">
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const line = lines[index];
            if (!line) return null;
            const { event, detail, durationMs, isFailure } = line;
            return (
              <ThreadLink
                key={event.seq}
                threadId={threadId}
                seq={event.seq}
                aria-current={event === target || undefined}
                className={cn(
                  'absolute inset-x-0 flex items-center gap-2 px-4 text-muted-foreground text-xs tabular-nums -outline-offset-2',
                  event === target ? 'bg-selected' : 'hover:bg-muted',
                )}
                style={{ top: start, height: ROW_PIXELS }}
              >
                <span className="min-w-6 text-right">{event.seq}</span>
                <span className={cn('font-mono', isFailure ? 'text-danger' : 'text-foreground')}>
                  {event.type}
                </span>
                {isFailure && <CircleAlert role="img" aria-label="Failed" className="size-3 text-danger" />}
                <span className="min-w-0 flex-1 truncate">{detail}</span>
                {durationMs !== undefined && formatDuration(durationMs)}
              </ThreadLink>
            );
          })}
        </div>
      </div>
      {target && <EventJson event={target} />}
    </div>
  );
}

function EventJson({ event }: { event: SessionEvent }) {
  const { select } = useViewer();
  const json = useMemo(() => JSON.stringify(event, null, 2), [event]);
  return (
    <section aria-label={`Event ${event.seq}`} className="flex h-1/2 shrink-0 flex-col border-t bg-sidebar">
      <div className="flex h-9 shrink-0 items-center gap-1 pr-2 pl-3">
        <h3 className="font-medium">Event {event.seq}</h3>
        <span className="ml-1 min-w-0 flex-1 truncate text-muted-foreground text-xs">
          {formatDateTime(event.at)}
        </span>
        <CopyButton text={json} label="Copy the JSON" />
        <IconButton label="Close" size="sm" onClick={() => select(event.threadId)}>
          <X />
        </IconButton>
      </div>
      <CodeBox className="max-h-none min-h-0 flex-1 pt-0">{json}</CodeBox>
    </section>
  );
}
