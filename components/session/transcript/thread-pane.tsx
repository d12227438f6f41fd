'use client';

import { useState } from 'react';
import type { EventOf } from '@/server/protocol/events';
import { Composer } from '../composer/composer';
import { HoldNotice } from '../composer/hold-notice';
import { OpenAsks } from '../composer/open-asks';
import { QueuedMail } from '../composer/queued-mail';
import { useMemberWho, useThread, useViewer } from '../context';
import type { Target } from '../selection';
import { RetryFrom } from './mail';
import { RetryDialog } from './retry-dialog';
import { ThreadBar } from './thread-bar';
import { TranscriptList } from './transcript-list';

export function ThreadPane({ threadId, target }: { threadId: string; target: Target }) {
  const thread = useThread(threadId);
  const { member } = useViewer();
  const runner = useMemberWho('sessions:run');
  const [retried, setRetried] = useState<EventOf<'message.queued'>>();
  return (
    <div className="flex h-full min-w-0 flex-col">
      <ThreadBar thread={thread} />
      <RetryFrom value={member?.mayRetry && !thread.parentId ? setRetried : undefined}>
        <TranscriptList key={threadId} threadId={threadId} target={target} />
      </RetryFrom>
      <div className="mx-auto flex max-h-[70%] w-full max-w-3xl shrink-0 flex-col gap-2 px-4 pb-3 empty:hidden md:px-7 md:pb-4">
        <OpenAsks threadId={threadId} />
        <HoldNotice thread={thread} />
        <QueuedMail thread={thread} />
        {runner && !thread.archived && <Composer member={runner} thread={thread} />}
      </div>
      {member && retried && (
        <RetryDialog member={member} message={retried} onClose={() => setRetried(undefined)} />
      )}
    </div>
  );
}
