'use client';

import { Button } from '@/components/ui/button';
import { useTranscript } from '../use-transcript';

export function LoadEarlier({ threadId }: { threadId: string }) {
  const { transcript, view } = useTranscript(threadId);
  if (!view.hasOlder) return null;
  return (
    <Button
      size="sm"
      variant="ghost"
      loading={view.status === 'paging'}
      onClick={() => transcript.loadOlder()}
    >
      Load earlier
    </Button>
  );
}
