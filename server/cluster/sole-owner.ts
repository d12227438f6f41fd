import { Mutex } from 'async-mutex';
import { LRUCache } from 'lru-cache';
import type { LoadSession, OwnedSession, Ownership } from './ownership';

const SWEEP_MS = 2000;
const LONGEST_BACKOFF_MS = 5 * 60_000;

export interface SoleOwnerOptions {
  load: LoadSession;
  dueSessionIds(): Promise<string[]>;
  reportError(error: unknown, sessionId?: string): void;
}

interface Slot {
  /** Loading, taking input and unloading take turns, so that no input can fall between them. */
  turn: Mutex;
  session?: OwnedSession;
}

/** Ownership for an installation that is one process: it owns every session that has work. */
export class SoleOwner implements Ownership {
  readonly #slots = new Map<string, Slot>();
  /** A session that keeps failing is retried ever more slowly, since each try may cost a model call. */
  readonly #failures = new LRUCache<string, { count: number; retryAt: number }>({
    max: 10_000,
    ttl: 2 * LONGEST_BACKOFF_MS,
  });
  #sweeper: NodeJS.Timeout | undefined;
  #isClosed = false;

  constructor(private readonly options: SoleOwnerOptions) {}

  get loadedCount(): number {
    return this.#slots.size;
  }

  async start(): Promise<void> {
    try {
      const due = await this.options.dueSessionIds();
      const isReady = (id: string) =>
        !this.#slots.has(id) && (this.#failures.get(id)?.retryAt ?? 0) <= Date.now();
      for (const id of due.filter(isReady)) void this.wake(id);
    } catch (error) {
      if (!this.#isClosed) this.options.reportError(error);
    }
    if (!this.#isClosed) this.#sweeper = setTimeout(() => void this.start(), SWEEP_MS);
  }

  wake(sessionId: string): Promise<void> {
    return this.#inTurn(sessionId, async (slot) => {
      if (this.#isClosed) return;
      slot.session ??= await this.#load(sessionId);
      await slot.session?.takeInputs();
    });
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    clearTimeout(this.#sweeper);
    await Promise.all([...this.#slots.keys()].map((id) => this.#inTurn(id, (slot) => this.#drop(slot))));
  }

  async #load(sessionId: string): Promise<OwnedSession | undefined> {
    // By the time that a callback has its turn, the slot may hold a later load of the session.
    const ifStillLoaded = (work: (slot: Slot) => Promise<void>) =>
      void this.#inTurn(sessionId, async (slot) =>
        session && slot.session === session ? work(slot) : undefined,
      );
    const session: OwnedSession | undefined = await this.options.load(sessionId, {
      onRest: () =>
        ifStillLoaded(async (slot) => {
          if (await slot.session?.unloadIfResting()) slot.session = undefined;
        }),
      onFailure: (error) => ifStillLoaded(() => Promise.reject(error)),
    });
    return session;
  }

  async #inTurn(sessionId: string, work: (slot: Slot) => Promise<void>): Promise<void> {
    const slot = this.#slots.get(sessionId) ?? { turn: new Mutex() };
    this.#slots.set(sessionId, slot);
    await slot.turn.runExclusive(() =>
      work(slot).catch((error: unknown) => this.#fail(sessionId, slot, error)),
    );
    if (!slot.session && !slot.turn.isLocked() && this.#slots.get(sessionId) === slot)
      this.#slots.delete(sessionId);
  }

  /** The session is dropped, and the sweep loads it again from the log. */
  async #fail(sessionId: string, slot: Slot, error: unknown): Promise<void> {
    this.options.reportError(error, sessionId);
    const count = this.#failures.get(sessionId)?.count ?? 0;
    const backoffMs = Math.min(LONGEST_BACKOFF_MS, (2 ** count - 1) * 1000);
    this.#failures.set(sessionId, { count: count + 1, retryAt: Date.now() + backoffMs });
    await this.#drop(slot);
  }

  async #drop(slot: Slot): Promise<void> {
    const { session } = slot;
    slot.session = undefined;
    await session?.abandon().catch((error: unknown) => this.options.reportError(error));
  }
}
