'use client';

import { Tabs, TabsContent, TabsList, TabsTrigger } from '@/components/ui/tabs';
import { useStoreValue } from '../context';
import { type Selection, TABS, type Tab } from '../selection';
import { Mailbox } from './mailbox';
import { RawEvents } from './raw-events';
import { ThreadFacts } from './thread-facts';
import { TimelineView } from './timeline-view';

export function Inspector({ threadId, selection }: { threadId: string; selection: Selection }) {
  const { tab, setTab, target } = selection;
  const queued = useStoreValue(({ tree }) => tree.thread(threadId).mailbox.length);
  return (
    <Tabs value={tab} onValueChange={(next) => setTab(next as Tab)} className="flex h-full flex-col">
      <TabsList aria-label="Inspector" className="h-10 items-end px-4">
        {TABS.map((name) => (
          <TabsTrigger key={name} value={name} className="capitalize">
            {name}
            {name === 'mailbox' && queued > 0 && (
              <span className="text-primary text-xs tabular-nums">{queued}</span>
            )}
          </TabsTrigger>
        ))}
      </TabsList>
      <TabsContent value={tab} className="relative min-h-0 flex-1 overflow-y-auto">
        {tab === 'details' && <ThreadFacts threadId={threadId} />}
        {tab === 'mailbox' && <Mailbox threadId={threadId} />}
        {tab === 'events' && <RawEvents key={threadId} threadId={threadId} targetSeq={target.seq} />}
        {tab === 'timeline' && <TimelineView selectedId={threadId} />}
      </TabsContent>
    </Tabs>
  );
}
