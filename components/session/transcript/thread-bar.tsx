'use client';

import { ChevronRight, FolderOpen } from 'lucide-react';
import Link from 'next/link';
import { useState } from 'react';
import { useCommands } from '@/components/shell/commands';
import { IconButton } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { StatusIcon } from '@/components/ui/status-icon';
import type { ThreadState } from '@/server/protocol/thread-state';
import { useViewer } from '../context';
import { RequestLink, useLatestRequest } from '../request-badge';
import { ThreadLink } from '../thread-link';
import { useThreadActions } from '../use-thread-actions';

/** Which thread is open, and what can be done to it. Stop sits in the composer. */
export function ThreadBar({ thread }: { thread: ThreadState }) {
  const { member } = useViewer();
  const request = useLatestRequest(thread.id);
  const [isArchiving, setIsArchiving] = useState(false);
  const { interrupt, pause, resume, archive } = useThreadActions(thread);
  const buttons = [pause, resume, archive && { ...archive, run: () => setIsArchiving(true) }].filter(
    (action) => !!action,
  );
  useCommands(
    [...buttons, ...(interrupt ? [interrupt] : [])].map((action) => ({
      ...action,
      group: 'Threads',
      label: `${action.label} this thread`,
    })),
  );

  return (
    <div className="flex h-10 shrink-0 items-center gap-2 border-b pr-2 pl-4">
      {thread.parentId && (
        <span className="flex min-w-0 shrink-2 items-center gap-1 text-muted-foreground">
          <ThreadLink threadId={thread.parentId} className="truncate hover:text-foreground" />
          <ChevronRight className="-mr-1 size-3.5" />
        </span>
      )}
      <StatusIcon status={thread.status} />
      <h2 className="truncate font-medium">{thread.description || thread.name}</h2>
      <p className="min-w-0 flex-1 truncate text-muted-foreground">{thread.description && thread.name}</p>
      {request && <RequestLink request={request} />}
      <div className="flex">
        {buttons.map(({ label, icon: Icon, shortcut, run }) => (
          <IconButton
            key={label}
            label={`${label} this thread`}
            shortcut={shortcut}
            onClick={run}
            className="size-7"
          >
            <Icon />
          </IconButton>
        ))}
        {member && (
          <IconButton label="Browse its files" className="size-7" asChild>
            <Link href={`${member.sessionUrl}/files?thread=${thread.id}`}>
              <FolderOpen />
            </Link>
          </IconButton>
        )}
      </div>
      <ConfirmDialog
        open={isArchiving}
        onOpenChange={setIsArchiving}
        title={`Archive ${thread.name}?`}
        description="It and its children stay readable, and take no more messages. This cannot be undone."
        confirmLabel="Archive"
        onConfirm={() => archive?.run()}
      />
    </div>
  );
}
