'use client';

import { createContext, use, useEffect, useState, useSyncExternalStore } from 'react';
import { follow } from '@/components/live/connection';
import type { Permission } from '@/server/protocol/permissions';
import { found } from '@/server/protocol/refusal';
import type { ThreadState } from '@/server/protocol/thread-state';
import type { SessionStore } from './model/store';

/** A member of the session's team. Whoever came by a shared link is none. */
export interface Member {
  sessionId: string;
  projectId?: string;
  teamUrl: string;
  sessionUrl: string;
  /** False throughout in an archived session. */
  may(permission: Permission): boolean;
  /** A retry starts another session, so archiving does not stand in its way. */
  mayRetry: boolean;
}

export interface Viewer {
  store: SessionStore;
  member?: Member;
  /** Opens a thread, at one of its events or at its end. */
  select(threadId: string, seq?: number): void;
}

export const ViewerContext = createContext<Viewer | undefined>(undefined);

export function useViewer(): Viewer {
  return found(use(ViewerContext), 'The session');
}

/** The member, if there is one who has the permission. */
export function useMemberWho(permission: Permission): Member | undefined {
  const { member } = useViewer();
  return member?.may(permission) ? member : undefined;
}

/** Renders again when the value changes, so `read` must not build a new object. */
export function useStoreValue<Value>(read: (store: SessionStore) => Value): Value {
  const { store } = useViewer();
  return useSyncExternalStore(store.subscribe, () => read(store));
}

export function useThread(id: string): ThreadState {
  return useStoreValue((store) => store.tree.thread(id));
}

/** Makes a store once, and keeps it up to date while the caller is mounted. */
export function useLiveStore(create: () => SessionStore) {
  const [store] = useState(create);
  useEffect(
    () =>
      follow({
        request: () => store.source.followRequest(store.tree.state.seq),
        onUpdate: (update) => store.receive(update),
        onLive: () => store.setConnection('live'),
        onInterrupted: () => store.setConnection('interrupted'),
        onEnded: (reason) => store.setConnection(reason),
      }),
    [store],
  );
  return { store, connection: useSyncExternalStore(store.subscribe, () => store.connection) };
}
