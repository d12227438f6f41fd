import { useMemo } from 'react';
import { useStoreValue, useViewer } from './context';

/** The transcript pane moves the window. Others, such as the inspector, read along. */
export function useTranscript(threadId: string) {
  const { store } = useViewer();
  const transcript = useMemo(() => store.transcript(threadId), [store, threadId]);
  return { transcript, view: useStoreValue(() => transcript.view) };
}
