/** Every choice of a simulation comes from here, so that one seed gives one run. */
export class Chance {
  constructor(private state: number) {}

  /** From 0 up to `bound`, which is left out. */
  below(bound: number): number {
    this.state = (Math.imul(this.state, 1664525) + 1013904223) >>> 0;
    return Math.floor((this.state / 2 ** 32) * bound);
  }

  percent(share: number): boolean {
    return this.below(100) < share;
  }

  pick<Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)];
  }
}

/** Holds back all that the engine awaits, and lets it go on one piece at a time, in any order. */
export class Scheduler {
  readonly #waiting = new Set<() => void>();

  constructor(private readonly chance: Chance) {}

  get isIdle(): boolean {
    return this.#waiting.size === 0;
  }

  wait(signal?: AbortSignal): Promise<void> {
    return new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => {
        this.#waiting.delete(release);
        reject(signal.reason);
      };
      const release = () => {
        this.#waiting.delete(release);
        signal?.removeEventListener('abort', abort);
        resolve();
      };
      this.#waiting.add(release);
      signal?.addEventListener('abort', abort);
    });
  }

  releaseOne(): void {
    this.chance.pick([...this.#waiting])?.();
  }
}
