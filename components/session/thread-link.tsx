'use client';

import type { ComponentProps } from 'react';
import { useStoreValue, useViewer } from './context';
import { queryFor } from './selection';

/** Opens a thread, or one of its events, in place. With no children it shows the thread's name. */
export function ThreadLink({
  threadId,
  seq,
  children,
  ...link
}: ComponentProps<'a'> & { threadId: string; seq?: number }) {
  const { select } = useViewer();
  const name = useStoreValue((store) => store.tree.threads.get(threadId)?.name);
  // A retried session's history names children that stayed behind in the original.
  if (name === undefined) return <span>{children ?? 'an earlier thread'}</span>;
  return (
    <a
      {...link}
      href={queryFor(threadId, seq)}
      onClick={(event) => {
        if (event.metaKey || event.ctrlKey || event.shiftKey) return;
        event.preventDefault();
        select(threadId, seq);
      }}
    >
      {children ?? name}
    </a>
  );
}
