'use client';

import { useQuery } from '@tanstack/react-query';
import { useTRPC } from '@/components/api/trpc';
import { useLiveRefresh } from '@/components/dashboard/use-live-refresh';
import { Badge } from '@/components/ui/badge';
import { useNotifications } from './notifications';
import { useTitleCount } from './use-title-count';

/** How much waits for a person. It also keeps the tab's title, and sends the notifications. */
export function InboxCount() {
  const { summary } = useTRPC().dashboard.inbox;
  const { data } = useQuery(summary.queryOptions());
  useLiveRefresh(summary.pathFilter());
  useNotifications(data?.newest);
  const count = data ? data.asks + data.reviews + data.hosts : 0;
  const text = count > 99 ? '99+' : String(count);
  useTitleCount(count > 0 ? text : undefined);
  if (count === 0) return null;
  return (
    <Badge tone="primary" className="ml-auto min-w-5 justify-center">
      {text}
      <span className="sr-only"> waiting</span>
    </Badge>
  );
}
