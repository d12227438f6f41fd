import type { ChangeRequest } from '@/server/protocol/change-request';
import type { Ask, SessionEvent } from '@/server/protocol/events';
import { type SessionSnapshot, SessionTree } from '@/server/protocol/session-tree';
import type { SessionUpdate } from '@/server/protocol/socket';
import type { ThreadState } from '@/server/protocol/thread-state';
import { type Draft, draftAfterEvent, draftAfterPreview } from './drafts';
import type { SessionSource } from './source';
import { Timeline } from './timeline';
import { Transcript } from './transcript';

const KEPT_TRANSCRIPTS = 8;

export type Connection = 'connecting' | 'live' | 'interrupted' | 'deleted' | 'forbidden';

/**
 * One session in the browser: a snapshot, and then every event after it. What it hands out keeps its identity
 * until it changes, and its subscribers hear from it once a frame at most.
 */
export class SessionStore {
  readonly tree: SessionTree;
  /** What each call that waits for a person asks. */
  readonly asks: Map<string, Ask>;
  connection: Connection = 'connecting';
  readonly #drafts = new Map<string, Draft | undefined>();
  /** The one used last comes last. */
  readonly #transcripts = new Map<string, Transcript>();
  readonly #subscribers = new Set<() => void>();
  #timeline: Timeline | undefined;
  #threads: ThreadState[] | undefined;
  #changeRequests: ChangeRequest[] | undefined;
  #isScheduled = false;

  constructor(
    readonly source: SessionSource,
    snapshot: SessionSnapshot,
    asks: { callId: string; ask: Ask }[] = [],
    private readonly schedule: (notify: () => void) => void = (notify) => requestAnimationFrame(notify),
  ) {
    this.tree = new SessionTree(snapshot);
    this.asks = new Map(asks.map(({ callId, ask }) => [callId, ask]));
  }

  readonly subscribe = (subscriber: () => void): (() => void) => {
    this.#subscribers.add(subscriber);
    return () => this.#subscribers.delete(subscriber);
  };

  /** In the order of creation. */
  get threads(): ThreadState[] {
    this.#threads ??= [...this.tree.threads.values()];
    return this.#threads;
  }

  get changeRequests(): ChangeRequest[] {
    this.#changeRequests ??= [...this.tree.changeRequests.values()];
    return this.#changeRequests;
  }

  draft(threadId: string): Draft | undefined {
    return this.#drafts.get(threadId);
  }

  /** It is empty until it is told what to show. */
  transcript(threadId: string): Transcript {
    const transcript =
      this.#transcripts.get(threadId) ??
      new Transcript(this.source, this.tree.thread(threadId), this.tree.state.seq + 1, this.#changed);
    this.#transcripts.delete(threadId);
    this.#transcripts.set(threadId, transcript);
    const [oldest] = this.#transcripts.keys();
    if (oldest && this.#transcripts.size > KEPT_TRANSCRIPTS) this.#transcripts.delete(oldest);
    return transcript;
  }

  /** It is empty until it is loaded. */
  get timeline(): Timeline {
    this.#timeline ??= new Timeline(this.source, this.tree.state.seq + 1, this.#changed);
    return this.#timeline;
  }

  receive({ events, previews }: SessionUpdate): void {
    for (const event of events) if (event.seq > this.tree.state.seq) this.#apply(event);
    for (const preview of previews) {
      const { threadId } = preview;
      if (!this.tree.threads.get(threadId)?.turn?.requestId) continue;
      this.#drafts.set(threadId, draftAfterPreview(this.#drafts.get(threadId), preview));
    }
    this.#changed();
  }

  setConnection(connection: Connection): void {
    this.connection = connection;
    if (connection === 'live') for (const transcript of this.#transcripts.values()) void transcript.retry();
    this.#changed();
  }

  #apply(event: SessionEvent): void {
    const { threadId } = event;
    this.tree.apply(event);
    this.#threads = undefined;
    this.#drafts.set(threadId, draftAfterEvent(this.#drafts.get(threadId), event));
    this.#transcripts.get(threadId)?.append(event);
    this.#timeline?.append(event);
    if (event.type === 'change_request.updated') this.#changeRequests = undefined;
    if (event.type === 'call.asked') this.asks.set(event.callId, event.ask);
    if (event.type === 'call.finished') this.asks.delete(event.callId);
  }

  readonly #changed = (): void => {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    this.schedule(() => {
      this.#isScheduled = false;
      for (const subscriber of this.#subscribers) subscriber();
    });
  };
}
