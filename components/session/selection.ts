import { parseAsInteger, parseAsString, parseAsStringLiteral, useQueryStates } from 'nuqs';
import { useCallback, useState } from 'react';

export const TABS = ['details', 'mailbox', 'events', 'timeline'] as const;
export const PANES = ['threads', 'transcript', 'inspector'] as const;
export type Tab = (typeof TABS)[number];
export type Pane = (typeof PANES)[number];

const PARAMETERS = {
  thread: parseAsString,
  event: parseAsInteger,
  tab: parseAsStringLiteral(TABS).withDefault('details'),
  /** The one pane that a phone shows. */
  pane: parseAsStringLiteral(PANES).withDefault('transcript'),
};

/** What the reader has chosen to see, which lives in the URL. */
export function useSelection() {
  const [{ thread, event, tab, pane }, setParameters] = useQueryStates(PARAMETERS);
  // Choosing the same event again leaves the URL as it is, and must still scroll there.
  const [jumps, setJumps] = useState(0);
  const select = useCallback(
    (threadId: string, seq?: number) => {
      setJumps((count) => count + 1);
      void setParameters({ thread: threadId, event: seq ?? null, pane: null });
    },
    [setParameters],
  );
  return {
    threadId: thread,
    target: { seq: event ?? undefined, jumps },
    tab,
    pane,
    select,
    setTab: (next: Tab) => void setParameters({ tab: next }),
    setPane: (next: Pane) => void setParameters({ pane: next }),
  };
}

export type Selection = ReturnType<typeof useSelection>;
export type Target = Selection['target'];

export function queryFor(threadId: string, seq?: number): string {
  return `?${new URLSearchParams({ thread: threadId, ...(seq && { event: String(seq) }) })}`;
}
