'use client';

import { Clock } from 'lucide-react';
import type { ThreadState } from '@/server/protocol/thread-state';
import { describeMail } from '../model/mail-text';
import { useTranscript } from '../use-transcript';

const SHOWN = 3;

/** What people have sent that the thread has yet to read. */
export function QueuedMail({ thread }: { thread: ThreadState }) {
  const { transcript } = useTranscript(thread.id);
  const queued = thread.mailbox.flatMap(
    ({ seq, from }) => (from === 'person' && transcript.mail.get(seq)) || [],
  );
  if (queued.length === 0) return null;
  return (
    <ul aria-label="Queued messages" className="shrink-0 space-y-1 px-1 text-muted-foreground text-xs">
      {queued.length > SHOWN && <li className="pl-5">and {queued.length - SHOWN} before these</li>}
      {queued.slice(-SHOWN).map((mail) => (
        <li key={mail.id} className="flex items-center gap-1.5">
          <Clock className="size-3.5" />
          <span className="font-medium">Queued</span>
          <span className="truncate text-foreground">{describeMail(mail).gist}</span>
        </li>
      ))}
    </ul>
  );
}
