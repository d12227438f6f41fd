'use client';

import { useMemo, useState } from 'react';
import { useLiveStore, useViewer, ViewerContext } from '../context';
import { SessionStore } from '../model/store';
import { ThreadPane } from '../transcript/thread-pane';
import { ThreadTree } from '../tree/thread-tree';

/** The session with no member behind it, as a link shows it. Its own store leaves the page's place alone. */
export function SharePreview() {
  const page = useViewer().store;
  const { store } = useLiveStore(() => new SessionStore(page.source, page.tree.snapshot()));
  const [{ threadId, jumps }, setPlace] = useState({ threadId: store.tree.coordinator.id, jumps: 0 });
  const viewer = useMemo(
    () => ({
      store,
      select: (id: string) => setPlace((place) => ({ threadId: id, jumps: place.jumps + 1 })),
    }),
    [store],
  );
  return (
    <ViewerContext value={viewer}>
      <section
        aria-label="Preview"
        className="flex h-[38dvh] min-h-56 overflow-hidden rounded-lg border bg-background"
      >
        <div className="w-56 shrink-0 border-r max-sm:hidden">
          <ThreadTree selectedId={threadId} />
        </div>
        <div className="min-w-0 flex-1">
          <ThreadPane threadId={threadId} target={{ seq: undefined, jumps }} />
        </div>
      </section>
    </ViewerContext>
  );
}
