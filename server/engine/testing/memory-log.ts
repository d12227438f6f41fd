import type { Batch } from '@/server/protocol/batch';
import type { Input } from '@/server/protocol/commands';
import type { SessionEvent } from '@/server/protocol/events';
import { EMPTY_SNAPSHOT, type SessionSnapshot, SessionTree } from '@/server/protocol/session-tree';

export const asStored = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value));

/** What a database keeps of one session, and so all that outlives a crash. */
export class MemoryLog {
  readonly events: SessionEvent[] = [];
  readonly artifacts = new Map<string, string>();
  readonly threads = new Map();
  readonly #byThread = new Map<string, SessionEvent[]>();
  state = EMPTY_SNAPSHOT.state;
  inbox: Input[] = [];
  /** Raised by each load, which fences off the commits of the one before. */
  epoch = 0;
  /** The fold of `events`, which owes nothing to the stored snapshot. */
  readonly fold = new SessionTree(EMPTY_SNAPSHOT);

  store(batch: Batch): void {
    const { events, state, threads, artifacts, inputIds } = asStored(batch);
    for (const event of events) this.fold.apply(event);
    this.events.push(...events);
    for (const event of events) this.#byThread.set(event.threadId, [...this.eventsOf(event.threadId), event]);
    this.state = state;
    for (const thread of threads) this.threads.set(thread.id, thread);
    for (const { id, content } of artifacts) this.artifacts.set(id, content);
    this.inbox = this.inbox.filter(({ id }) => !inputIds.includes(id));
  }

  snapshot(): SessionSnapshot {
    return { state: this.state, threads: [...this.threads.values()], changeRequests: [] };
  }

  eventsOf(threadId: string): SessionEvent[] {
    return this.#byThread.get(threadId) ?? [];
  }

  /** Whether the sweep would load the session. */
  get isDue(): boolean {
    return this.state.status === 'running' || this.inbox.length > 0;
  }
}
