'use client';

import { useEffect, useState } from 'react';
import { formatDateTime, formatRelative, type Instant } from './format';

/** The present time, renewed every `intervalMs`; `null` stops the clock. */
export function useNow(intervalMs: number | null): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (intervalMs === null) return;
    setNow(Date.now());
    const timer = setInterval(() => setNow(Date.now()), intervalMs);
    return () => clearInterval(timer);
  }, [intervalMs]);
  return now;
}

export function RelativeTime({ at, className }: { at: Instant; className?: string }) {
  const now = useNow(30_000);
  return (
    <time dateTime={new Date(at).toISOString()} title={formatDateTime(at)} className={className}>
      {formatRelative(at, now)}
    </time>
  );
}
