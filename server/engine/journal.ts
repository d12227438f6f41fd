import type { Artifact, Batch } from '@/server/protocol/batch';
import type { EventBody, SessionEvent } from '@/server/protocol/events';
import { newId } from '@/server/protocol/ids';
import { type SessionSnapshot, SessionTree } from '@/server/protocol/session-tree';
import type { Log } from './ports';

// How long events that nobody waits for stay in memory, in the hope of sharing a commit with later ones.
const LINGER_MS = 10;

/**
 * A loaded session's log. An event takes effect in `tree` at once, and is on disk when `commit` resolves.
 * Events appended with no `await` between them are stored together or not at all.
 */
export class Journal {
  readonly tree: SessionTree;
  readonly #closing = new AbortController();
  readonly #listeners = new Set<(event: SessionEvent) => void>();
  readonly #events: SessionEvent[] = [];
  readonly #artifacts: Artifact[] = [];
  readonly #inputIds: string[] = [];
  /** The commit that will take what is appended now, and the last one that was asked for. */
  #next: Promise<void> | undefined;
  #last: Promise<void> = Promise.resolve();
  #linger: ReturnType<typeof setTimeout> | undefined;

  constructor(
    snapshot: SessionSnapshot,
    private readonly log: Pick<Log, 'commit'>,
  ) {
    this.tree = new SessionTree(snapshot);
  }

  /** Aborted once nothing more can be appended: a commit failed, or the session is being unloaded. */
  get closed(): AbortSignal {
    return this.#closing.signal;
  }

  append(threadId: string, body: EventBody, id = newId('sevt')): SessionEvent {
    this.closed.throwIfAborted();
    const event = { seq: this.tree.state.seq + 1, id, threadId, at: Date.now(), ...body };
    this.tree.apply(event);
    this.#events.push(event);
    for (const listener of this.#listeners) listener(event);
    if (!this.#next) this.#linger ??= setTimeout(() => void this.commit().catch(() => {}), LINGER_MS);
    return event;
  }

  addArtifact(content: string): string {
    const id = newId('art');
    this.#artifacts.push({ id, content });
    return id;
  }

  consumeInput(id: string): void {
    this.#inputIds.push(id);
  }

  onAppend(listener: (event: SessionEvent) => void): void {
    this.#listeners.add(listener);
  }

  /** Resolves once an event has made `isMet` true, or the signal aborts. */
  until(isMet: () => boolean, signal: AbortSignal): Promise<void> {
    return new Promise((resolve) => {
      const check = () => {
        if (!signal.aborted && !isMet()) return;
        this.#listeners.delete(check);
        signal.removeEventListener('abort', check);
        resolve();
      };
      this.#listeners.add(check);
      signal.addEventListener('abort', check);
      check();
    });
  }

  get hasUncommitted(): boolean {
    return this.#events.length > 0 || this.#inputIds.length > 0;
  }

  /** Resolves when all that was appended so far is on disk. */
  commit(): Promise<void> {
    if (this.closed.aborted) return Promise.reject(this.closed.reason);
    if (!this.hasUncommitted) return this.#last;
    this.#stopLingering();
    this.#next ??= this.#last
      .then(() => this.log.commit(() => this.#takeBatch()))
      .catch((error: unknown) => {
        this.close(error);
        throw error;
      });
    this.#last = this.#next;
    return this.#next;
  }

  close(reason: unknown): void {
    this.#stopLingering();
    this.#closing.abort(reason);
  }

  #stopLingering(): void {
    clearTimeout(this.#linger);
    this.#linger = undefined;
  }

  #takeBatch(): Batch {
    this.closed.throwIfAborted();
    this.#next = undefined;
    const events = this.#events.splice(0);
    const threadIds = new Set(events.map((event) => event.threadId));
    return {
      events,
      state: this.tree.state,
      threads: [...threadIds].map((id) => this.tree.thread(id)),
      artifacts: this.#artifacts.splice(0),
      inputIds: this.#inputIds.splice(0),
    };
  }
}
