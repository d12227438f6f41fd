'use client';

import { formatDuration } from '@/components/ui/format';
import { useNow } from '@/components/ui/relative-time';
import type { ThreadState } from '@/server/protocol/thread-state';
import { workedMs } from './model/activity';

/** The time that a thread has spent in turns. It ticks during one. */
export function WorkedTime({ thread }: { thread: ThreadState }) {
  const ms = workedMs(thread, useNow(thread.turn ? 1000 : null));
  return ms === 0 || (thread.turn && ms < 1000) ? '0s' : formatDuration(ms);
}
