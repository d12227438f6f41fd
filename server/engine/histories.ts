import type { SessionEvent } from '@/server/protocol/events';
import type { ThreadState } from '@/server/protocol/thread-state';
import { History } from './history';
import type { Journal } from './journal';
import type { Log } from './ports';

/** Keeps the histories of the threads at work, and reads any other from the log when it is asked for. */
export class Histories {
  readonly #loaded = new Map<string, History>();
  /** The events that arrive while a history is being read. */
  readonly #arriving = new Map<string, SessionEvent[]>();

  constructor(
    private readonly journal: Journal,
    private readonly log: Log,
  ) {
    journal.onAppend((event) => this.#follow(event));
  }

  /** Only a thread's own loop asks for its history, so two reads never overlap. */
  async of(thread: ThreadState): Promise<History> {
    const loaded = this.#loaded.get(thread.id);
    if (loaded) return loaded;

    const arriving: SessionEvent[] = [];
    const beforeSeq = this.journal.tree.state.seq + 1;
    this.#arriving.set(thread.id, arriving);
    try {
      await this.journal.commit();
      const history = await this.#read(thread, beforeSeq);
      for (const event of arriving) history.apply(event);
      this.#loaded.set(thread.id, history);
      return history;
    } finally {
      this.#arriving.delete(thread.id);
    }
  }

  async #read(thread: ThreadState, beforeSeq: number): Promise<History> {
    const { fork, parentId } = thread;
    const history =
      fork && parentId
        ? (await this.#read(this.journal.tree.thread(parentId), fork.atSeq + 1)).becomeFork(fork)
        : new History(!parentId);
    for (const event of await this.log.readThread(thread.id, beforeSeq)) history.apply(event);
    return history;
  }

  #follow(event: SessionEvent): void {
    const { threadId } = event;
    if (event.type === 'thread.created' && !event.identity.fork) {
      this.#loaded.set(threadId, new History(!event.identity.parentId));
    } else if (event.type === 'turn.ended' && threadId !== this.journal.tree.coordinator.id) {
      // Most children are never continued, and a session can have hundreds.
      this.#loaded.delete(threadId);
    }
    this.#loaded.get(threadId)?.apply(event);
    this.#arriving.get(threadId)?.push(event);
  }
}
