'use client';

import { cn } from '@/components/ui/cn';
import { formatDateTime } from '@/components/ui/format';
import type { ThreadState } from '@/server/protocol/thread-state';
import { useViewer } from '../context';
import type { Lane, MarkKind } from '../model/timeline';
import { layOutLane, type Range } from '../model/timeline-layout';
import { ThreadLink } from '../thread-link';

export const LANE_PIXELS = 42;

/** Each kind has a shape of its own, so that none rests on colour. */
export const MARKS: Record<MarkKind, { name: string; look: string }> = {
  message: { name: 'Message', look: 'size-2 rounded-full bg-primary' },
  tool: { name: 'Tool', look: 'h-2.5 w-0.5 bg-primary' },
  ask: { name: 'Ask', look: 'size-2 rounded-full border-2 border-warning bg-background' },
  failure: { name: 'Failure', look: 'size-1.75 rotate-45 bg-danger' },
  compaction: { name: 'Compaction', look: 'size-1.75 bg-muted-foreground' },
};

interface Props {
  thread: ThreadState;
  lane?: Lane;
  range: Range;
  now: number;
  slots: number;
}

export function TimelineLane({ thread, lane = { spans: [], marks: [] }, range, now, slots }: Props) {
  const { select } = useViewer();
  const { spans, marks } = layOutLane(lane, range, now, slots);
  const percent = (share: number) => `${share * 100}%`;
  return (
    <>
      <ThreadLink
        threadId={thread.id}
        className="block h-6 truncate pt-1 text-xs hover:underline"
        style={{ paddingLeft: Math.min(thread.depth, 5) * 8 }}
      >
        {thread.description || thread.name}{' '}
        <span className="text-muted-foreground">{thread.description && thread.name}</span>
      </ThreadLink>
      <div className="relative h-3.5">
        {spans.map(({ seq, left, right, isOpen }) => (
          <span
            key={seq}
            className={cn(
              'absolute inset-y-0 min-w-0.5 rounded-sm',
              isOpen ? 'bg-primary/35' : 'bg-primary/20',
            )}
            style={{ left: percent(left), width: percent(right - left) }}
          />
        ))}
        {marks.map(({ seq, left, kind, label, at }) => (
          <button
            key={seq}
            type="button"
            aria-label={`${label}, event ${seq}`}
            title={`${label} · ${formatDateTime(at)}`}
            onClick={() => select(thread.id, seq)}
            className="absolute inset-y-0 flex w-2.5 -translate-x-1/2 items-center justify-center hover:scale-125"
            style={{ left: percent(left) }}
          >
            <span className={MARKS[kind].look} />
          </button>
        ))}
      </div>
    </>
  );
}
