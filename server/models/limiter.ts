import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import type { ConnectedProvider } from './targets';

/** Paused callers wake spread over this share of the pause, so that they don't collide again. */
const WAKE_SPREAD = 0.25;
const REMEMBERED_PAUSES = 10_000;

interface Lane {
  running: number;
  waiting: Set<{ limit: number; admit(): void }>;
}

export interface Limiter {
  /** Runs the request once the provider's key has a free slot and is not paused. */
  run<T>(provider: ConnectedProvider, signal: AbortSignal, request: () => Promise<T>): Promise<T>;
  /** Holds back every request on this provider's key that has not started. */
  pause(provider: ConnectedProvider, durationMs: number): void;
}

/** Providers count by key, so all teams and threads that share a URL and key share a lane. */
export function createLimiter(): Limiter {
  const lanes = new Map<string, Lane>();
  const pausedUntil = new LRUCache<string, number>({ max: REMEMBERED_PAUSES });
  const keyOf = ({ baseUrl, apiKey }: ConnectedProvider) => `${baseUrl} ${apiKey}`;
  const pauseLeftMs = (key: string) => (pausedUntil.get(key) ?? 0) - performance.now();

  function release(key: string, lane: Lane): void {
    lane.running--;
    for (const waiter of lane.waiting) if (lane.running < waiter.limit) waiter.admit();
    if (lane.running === 0) lanes.delete(key);
  }

  return {
    async run(provider, signal, request) {
      signal.throwIfAborted();
      const key = keyOf(provider);
      const lane = lanes.get(key) ?? { running: 0, waiting: new Set() };
      lanes.set(key, lane);
      const limit = provider.maxConcurrentRequests ?? Number.POSITIVE_INFINITY;
      if (lane.running < limit) lane.running++;
      else await waitForSlot(lane, limit, signal);
      try {
        for (let left = pauseLeftMs(key); left > 0; left = pauseLeftMs(key)) {
          await sleep(left * (1 + Math.random() * WAKE_SPREAD), undefined, { signal });
        }
        return await request();
      } finally {
        release(key, lane);
      }
    },
    pause(provider, durationMs) {
      const key = keyOf(provider);
      if (durationMs > pauseLeftMs(key)) pausedUntil.set(key, performance.now() + durationMs);
    },
  };
}

function waitForSlot(lane: Lane, limit: number, signal: AbortSignal): Promise<void> {
  return new Promise((resolve, reject) => {
    const leave = () => {
      lane.waiting.delete(waiter);
      reject(signal.reason);
    };
    const waiter = {
      limit,
      admit() {
        lane.waiting.delete(waiter);
        lane.running++;
        signal.removeEventListener('abort', leave);
        resolve();
      },
    };
    lane.waiting.add(waiter);
    signal.addEventListener('abort', leave, { once: true });
  });
}
