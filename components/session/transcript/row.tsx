'use client';

import { Link2 } from 'lucide-react';
import { memo } from 'react';
import { toast } from 'sonner';
import { cn } from '@/components/ui/cn';
import type { Item } from '../model/items';
import { queryFor } from '../selection';
import { CallCard } from './call-card';
import { Mail } from './mail';
import { Notice } from './notice';
import { Reply } from './reply';

interface Props {
  id: string;
  threadId: string;
  /** Left out for the reply that is streaming. */
  item?: Item;
  isTarget: boolean;
}

export const Row = memo(function Row({ id, threadId, item, isTarget }: Props) {
  return (
    <article
      aria-current={isTarget || undefined}
      className={cn(
        'group/row relative mx-auto max-w-3xl px-4 py-1 md:px-7',
        item?.kind === 'mail' && 'py-1.5',
      )}
    >
      <div className={cn('rounded-lg', isTarget && 'outline-2 outline-primary/60 outline-offset-2')}>
        {(!item || item.kind === 'reply') && <Reply id={id} threadId={threadId} event={item?.event} />}
        {item?.kind === 'mail' && <Mail event={item.event} />}
        {item?.kind === 'call' && <CallCard item={item} threadId={threadId} />}
        {item?.kind === 'notice' && <Notice event={item.event} />}
      </div>
      {item && <EventLink query={queryFor(threadId, item.seq)} />}
    </article>
  );
});

function EventLink({ query }: { query: string }) {
  async function copy() {
    const { href } = new URL(query, location.href);
    try {
      await navigator.clipboard.writeText(href);
      toast.success('Link copied');
    } catch {
      toast('Copy this link', { description: href });
    }
  }
  return (
    <button
      type="button"
      aria-label="Copy a link to this event"
      title="Copy a link to this event"
      onClick={copy}
      className="absolute top-2 left-0.5 flex size-6 max-md:hidden items-center justify-center rounded text-muted-foreground opacity-0 hover:text-foreground focus-visible:opacity-100 group-hover/row:opacity-100"
    >
      <Link2 className="size-3.5" />
    </button>
  );
}
