import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { startWatchdog } from './watchdog';

const MINUTE = 60_000;
const start = () => startWatchdog({ name: 'Acme', apiKey: '' }, 5 * MINUTE);

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

it('ends a reply that keeps trickling after twelve stall time-outs', () => {
  const { signal, onProgress } = start();
  let minutes = 0;
  for (; !signal.aborted && minutes < 100; minutes++) {
    vi.advanceTimersByTime(MINUTE);
    onProgress(1);
  }
  expect(minutes).toBe(61);
  expect(signal.reason).toMatchObject({
    fault: 'stalled',
    message: expect.stringContaining('after 60 minutes'),
  });
});

it('leaves no timer behind', () => {
  start().stop();
  expect(vi.getTimerCount()).toBe(0);
});
