import type { SessionEvent } from '@/server/protocol/events';
import type { ThreadState } from '@/server/protocol/thread-state';
import { type Item, ItemFold, isMail, type MailEvent } from './items';
import type { PageQuery, SessionSource } from './source';

export const PAGE_EVENTS = 200;

export interface TranscriptView {
  events: SessionEvent[];
  items: Item[];
  hasOlder: boolean;
  /** The reader is at some earlier point, and the events do not reach the present. */
  hasNewer: boolean;
  status: 'opening' | 'paging' | 'ready' | 'failed';
}

interface Stretch {
  events: SessionEvent[];
  hasOlder: boolean;
  hasNewer: boolean;
}

/**
 * A window on one thread's events. What was logged before it was made is paged from the server, and all that
 * follows comes live, so the two can neither overlap nor leave a gap.
 */
export class Transcript {
  /** All the mail that the window's events or the thread's mailbox name. */
  readonly mail = new Map<number, MailEvent>();
  readonly #live: SessionEvent[] = [];
  #stored: Stretch = { events: [], hasOlder: false, hasNewer: true };
  #fold = new ItemFold(this.mail);
  #status: TranscriptView['status'] = 'opening';
  #view: TranscriptView | undefined;
  #loads = 0;
  #lastLoad: (() => Promise<Stretch>) | undefined;

  constructor(
    private readonly source: Pick<SessionSource, 'transcript' | 'events'>,
    private readonly thread: Pick<ThreadState, 'id' | 'mailbox'>,
    private readonly firstLiveSeq: number,
    private readonly onChange: () => void,
  ) {}

  get view(): TranscriptView {
    const { hasOlder, hasNewer } = this.#stored;
    this.#view ??= {
      events: this.#events(),
      items: [...this.#fold.items],
      hasOlder,
      hasNewer,
      status: this.#status,
    };
    return this.#view;
  }

  rowOf(seq: number): number {
    return this.#fold.rowOf(seq);
  }

  append(event: SessionEvent): void {
    this.#live.push(event);
    if (isMail(event)) this.mail.set(event.seq, event);
    if (!this.#stored.hasNewer) this.#fold.apply(event);
    this.#view = undefined;
  }

  /** Moves the window to an event or, with none, to the present. It stays where it is if that is in it. */
  async show(seq = Number.POSITIVE_INFINITY): Promise<void> {
    const { events, hasOlder, hasNewer } = this.#stored;
    const startsLater = hasOlder && seq < (events[0]?.seq ?? 0);
    const endsEarlier = hasNewer && seq > (events.at(-1)?.seq ?? -1);
    if (!startsLater && !endsEarlier) {
      // A move elsewhere that is still loading must not land after this one.
      if (this.#status === 'opening') await this.#load('opening', async () => this.#stored);
      return;
    }
    await this.#load('opening', async () => {
      const middle = Math.min(seq, this.firstLiveSeq);
      const [older, newer] = await Promise.all([
        this.#page({ beforeSeq: middle, order: 'desc' }),
        middle < this.firstLiveSeq ? this.#page({ afterSeq: middle - 1, order: 'asc' }) : [],
      ]);
      return { events: [...older, ...newer], hasOlder: isFull(older), hasNewer: isFull(newer) };
    });
  }

  async loadOlder(): Promise<void> {
    const stored = this.#stored;
    if (!stored.hasOlder || this.#status !== 'ready') return;
    await this.#load('paging', async () => {
      const older = await this.#page({ beforeSeq: stored.events[0]?.seq, order: 'desc' });
      return { ...stored, events: [...older, ...stored.events], hasOlder: isFull(older) };
    });
  }

  async loadNewer(): Promise<void> {
    const stored = this.#stored;
    if (!stored.hasNewer || this.#status !== 'ready') return;
    await this.#load('paging', async () => {
      const newer = await this.#page({ afterSeq: stored.events.at(-1)?.seq, order: 'asc' });
      return { ...stored, events: [...stored.events, ...newer], hasNewer: isFull(newer) };
    });
  }

  async retry(): Promise<void> {
    if (this.#status === 'failed' && this.#lastLoad) await this.#load('paging', this.#lastLoad);
  }

  #events(): SessionEvent[] {
    return this.#stored.hasNewer ? this.#stored.events : this.#stored.events.concat(this.#live);
  }

  async #page(query: Partial<PageQuery> & Pick<PageQuery, 'order'>): Promise<SessionEvent[]> {
    const { beforeSeq = this.firstLiveSeq } = query;
    const events = await this.source.transcript({
      ...query,
      beforeSeq,
      threadId: this.thread.id,
      limit: PAGE_EVENTS,
    });
    return query.order === 'desc' ? events.toReversed() : events;
  }

  async #load(status: 'opening' | 'paging', read: () => Promise<Stretch>): Promise<void> {
    const load = ++this.#loads;
    this.#lastLoad = read;
    this.#setStatus(status);
    try {
      const stored = await read();
      await this.#collectMail(stored.events);
      if (load !== this.#loads) return;
      this.#stored = stored;
      this.#fold = new ItemFold(this.mail);
      for (const event of this.#events()) this.#fold.apply(event);
      this.#setStatus('ready');
    } catch {
      if (load === this.#loads) this.#setStatus('failed');
    }
  }

  async #collectMail(events: SessionEvent[]): Promise<void> {
    for (const event of events.filter(isMail)) this.mail.set(event.seq, event);
    const missing = events
      .flatMap((event) => (event.type === 'mail.delivered' ? event.seqs : []))
      .concat(this.thread.mailbox.map((mail) => mail.seq))
      .filter((seq) => !this.mail.has(seq));
    for (let start = 0; start < missing.length; start += PAGE_EVENTS) {
      const found = await this.source.events(missing.slice(start, start + PAGE_EVENTS));
      for (const event of found.filter(isMail)) this.mail.set(event.seq, event);
    }
  }

  #setStatus(status: TranscriptView['status']): void {
    this.#status = status;
    this.#view = undefined;
    this.onChange();
  }
}

function isFull(page: SessionEvent[]): boolean {
  return page.length === PAGE_EVENTS;
}
