import { useState } from 'react';

// Outside React, so that what was typed outlasts a visit to the review screen or another pane.
const unsent = new Map<string, string>();

/** What has been typed for a thread and not sent. */
export function useUnsentText(threadId: string) {
  const [, setChanges] = useState(0);
  function put(id: string, text: string): void {
    unsent.set(id, text);
    setChanges((count) => count + 1);
  }
  return {
    text: unsent.get(threadId) ?? '',
    setText: (text: string) => put(threadId, text),
    /** Gives back a text that could not be sent, ahead of whatever was typed since. */
    restore: (id: string, text: string) => put(id, [text, unsent.get(id)].filter(Boolean).join('\n')),
  };
}
