import { MIB } from '@/server/protocol/limits';
import { ProviderFailure } from './failure';
import type { ConnectedProvider } from './targets';
import type { Attempt } from './wire';

/** Several times the longest reply that any model is allowed to write. */
const REPLY_CHARACTERS = 4 * MIB;
/** A reply may take this many stall time-outs in all: an hour by default. */
const STALLS_PER_REPLY = 12;

export interface Watchdog extends Pick<Attempt, 'signal' | 'onProgress'> {
  stop(): void;
}

/** Aborts an attempt whose reply stalls or never ends, with the failure as the signal's reason. */
export function startWatchdog(provider: ConnectedProvider, stallMs: number, caller?: AbortSignal): Watchdog {
  const controller = new AbortController();
  const deadline = performance.now() + stallMs * STALLS_PER_REPLY;
  let written = 0;

  const stallTimer = setTimeout(() => controller.abort(stalled(provider, stallMs)), stallMs);
  const passOnAbort = () => controller.abort(caller?.reason);
  caller?.addEventListener('abort', passOnAbort);

  return {
    signal: controller.signal,
    onProgress(characters) {
      if (characters === 0) return;
      written += characters;
      if (written > REPLY_CHARACTERS) {
        controller.abort(endless(provider, `${REPLY_CHARACTERS.toLocaleString('en')} characters`));
      } else if (performance.now() > deadline) {
        controller.abort(endless(provider, formatDuration(stallMs * STALLS_PER_REPLY)));
      } else {
        stallTimer.refresh();
      }
    },
    stop() {
      clearTimeout(stallTimer);
      caller?.removeEventListener('abort', passOnAbort);
    },
  };
}

/** Not transient: another try would most likely run up the same bill. */
export function endless(provider: ConnectedProvider, limit: string): ProviderFailure {
  return new ProviderFailure(provider, {
    fault: 'stalled',
    problem: `was still writing its reply after ${limit}`,
    advice: "Set the model's output limit in the model settings, or choose another model.",
    transient: false,
  });
}

function stalled(provider: ConnectedProvider, stallMs: number): ProviderFailure {
  return new ProviderFailure(provider, {
    fault: 'stalled',
    problem: `wrote nothing for ${formatDuration(stallMs)}`,
    advice: 'Try again, or add a fallback model to the role.',
    transient: true,
  });
}

function formatDuration(ms: number): string {
  const [unit, amount] = ms >= 60_000 ? ['minute', ms / 60_000] : ['second', ms / 1000];
  return amount.toLocaleString('en', { style: 'unit', unit, unitDisplay: 'long' });
}
