'use client';

import { RelativeTime } from '@/components/ui/relative-time';
import { useThread } from '../context';
import type { MailEvent } from '../model/items';
import { describeMail } from '../model/mail-text';
import { ThreadLink } from '../thread-link';
import { useTranscript } from '../use-transcript';
import { LoadEarlier } from './load-earlier';

export function Mailbox({ threadId }: { threadId: string }) {
  const { mailbox } = useThread(threadId);
  const { transcript, view } = useTranscript(threadId);
  const queued = mailbox.flatMap(({ seq }) => transcript.mail.get(seq) ?? []);
  const delivered = view.items.flatMap((item) => (item.kind === 'mail' ? item.event : []));
  return (
    <div className="space-y-4 p-2 pt-4">
      <Pile
        title="Queued"
        mail={queued}
        empty="Nothing waits. A message reaches a running thread between its tool calls."
      />
      <Pile
        title="Delivered"
        mail={delivered.toReversed()}
        empty={view.hasOlder ? 'Nothing recently.' : 'Nothing yet.'}
      />
      <LoadEarlier threadId={threadId} />
    </div>
  );
}

function Pile({ title, mail, empty }: { title: string; mail: MailEvent[]; empty: string }) {
  return (
    <section aria-label={title}>
      <h3 className="px-2 pb-1 font-medium">
        {title} <span className="font-normal text-muted-foreground tabular-nums">{mail.length}</span>
      </h3>
      {mail.length === 0 && <p className="px-2 text-muted-foreground">{empty}</p>}
      {mail.map((event) => {
        const { sender, gist } = describeMail(event);
        return (
          <ThreadLink
            key={event.id}
            threadId={event.threadId}
            seq={event.seq}
            className="block rounded-md px-2 py-1.5 hover:bg-muted"
          >
            <span className="flex justify-between gap-2 text-muted-foreground text-xs">
              <span className="truncate">{sender}</span>
              <RelativeTime at={event.at} className="shrink-0" />
            </span>
            <span className="wrap-anywhere line-clamp-2">{gist}</span>
          </ThreadLink>
        );
      })}
    </section>
  );
}
