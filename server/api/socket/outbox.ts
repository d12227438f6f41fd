import { setTimeout as sleep } from 'node:timers/promises';
import type { Preview, SessionEvent } from '@/server/protocol/events';
import type { SessionUpdate } from '@/server/protocol/socket';

const PAUSE_MS = 30;
const WAITING_EVENTS = 500;

interface Reader {
  /** Resolves when the reader has the update, or is gone. */
  send(update: SessionUpdate): Promise<void>;
  /** The replies that are streaming now, each from its start. */
  drafts(): Preview[];
  signal: AbortSignal;
}

/** Gathers what one reader is owed, and sends it an update at a time, however fast tokens come. */
export class Outbox {
  #events: SessionEvent[] = [];
  readonly #previews = new Map<string, Preview>();
  /** How far the reader will have each draft. */
  readonly #ends = new Map<string, { replyId: string; length: number }>();
  #sending: Promise<void> | undefined;

  constructor(private readonly reader: Reader) {}

  /** Resolves once there is room for more. */
  async addEvents(events: SessionEvent[]): Promise<void> {
    this.#events.push(...events);
    this.#sendSoon();
    while (this.#sending && this.#events.length >= WAITING_EVENTS) await this.#sending;
  }

  addPreview(piece: Preview): void {
    const key = keyOf(piece);
    const end = this.#ends.get(key);
    const follows = piece.offset <= (end?.replyId === piece.replyId ? end.length : 0);
    // Pieces are dropped on the way to a slow reader, which then needs the draft whole.
    const preview = follows ? piece : this.reader.drafts().find((draft) => keyOf(draft) === key);
    if (!preview) return;
    this.#ends.set(key, { replyId: preview.replyId, length: preview.offset + preview.text.length });
    this.#previews.set(key, join(this.#previews.get(key), preview));
    this.#sendSoon();
  }

  #sendSoon(): void {
    const isEmpty = this.#events.length === 0 && this.#previews.size === 0;
    if (this.#sending || isEmpty || this.reader.signal.aborted) return;
    const update = { events: this.#events, previews: [...this.#previews.values()] };
    this.#events = [];
    this.#previews.clear();
    this.#sending = Promise.all([this.reader.send(update), sleep(PAUSE_MS)]).then(() => {
      this.#sending = undefined;
      this.#sendSoon();
    });
  }
}

function keyOf({ threadId, kind }: Preview): string {
  return `${threadId}:${kind}`;
}

function join(waiting: Preview | undefined, next: Preview): Preview {
  if (waiting?.replyId !== next.replyId || next.offset <= waiting.offset) return next;
  return { ...waiting, text: waiting.text.slice(0, next.offset - waiting.offset) + next.text };
}
