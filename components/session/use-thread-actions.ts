import { useMutation } from '@tanstack/react-query';
import { Archive, type LucideIcon, Pause, Play, Square } from 'lucide-react';
import { useTRPCClient } from '@/components/api/trpc';
import type { ThreadState } from '@/server/protocol/thread-state';
import { useMemberWho, useStoreValue } from './context';

type Name = 'interrupt' | 'pause' | 'resume' | 'archive';

export interface ThreadAction {
  label: string;
  icon: LucideIcon;
  shortcut?: string;
  run(): void;
}

/** What the reader may do to a thread as it stands. */
export function useThreadActions(thread: ThreadState): Partial<Record<Name, ThreadAction>> {
  const member = useMemberWho('sessions:run');
  const client = useTRPCClient();
  const isBusy = useStoreValue(
    ({ tree }) => thread.turn !== null || tree.activeDescendants(thread.id).length > 0,
  );
  const { mutate } = useMutation({
    mutationFn: ({ name, sessionId }: { name: Name; sessionId: string }) =>
      client.thread[name].mutate({ sessionId, threadId: thread.id }),
  });
  if (!member || thread.archived) return {};

  const run = (name: Name) => () => mutate({ name, sessionId: member.sessionId });
  const { hold, parentId } = thread;
  return {
    ...(isBusy && { interrupt: { label: 'Stop', icon: Square, shortcut: 'mod+.', run: run('interrupt') } }),
    ...(isBusy &&
      !hold && { pause: { label: 'Pause', icon: Pause, shortcut: 'shift+p', run: run('pause') } }),
    ...(hold &&
      hold.reason !== 'budget' && {
        resume: { label: 'Resume', icon: Play, shortcut: 'shift+p', run: run('resume') },
      }),
    ...(!isBusy && parentId && { archive: { label: 'Archive', icon: Archive, run: run('archive') } }),
  };
}
