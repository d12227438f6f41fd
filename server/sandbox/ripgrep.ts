import type { ChildProcess } from 'node:child_process';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { Refusal } from '@/server/protocol/refusal';
import { readRecords } from './records';
import type { Search } from './sandbox';

const SEARCH_SECONDS = 60;

/** Keeps ripgrep from reading, or speaking of, anything above the folder that it runs in. */
export const RIPGREP_FLAGS = [
  '--no-config',
  '--no-ignore-parent',
  '--no-ignore-global',
  '--no-ignore-exclude',
  '--no-require-git',
  '--no-messages',
  '--no-ignore-messages',
];

/** Yields the records of a ripgrep that has just been spawned, and sees that it ends. */
export async function* ripgrepRecords(
  child: ChildProcess & { stdout: Readable; stderr: Readable },
  kill: () => void,
  { separator, signal }: Search,
): AsyncGenerator<string[]> {
  let failure: unknown;
  const fail = (reason: unknown) => {
    failure ??= reason;
    kill();
  };
  const abort = () => fail(signal.reason);
  const timer = setTimeout(
    () => fail(new Refusal('limit', `The search took over ${SEARCH_SECONDS} seconds. Give a narrower path.`)),
    SEARCH_SECONDS * 1000,
  );
  const closed = new Promise((resolve) => child.on('error', fail).on('close', resolve));
  const complaint = text(child.stderr);
  signal.addEventListener('abort', abort);
  if (signal.aborted) abort();

  try {
    yield* readRecords(child.stdout, separator);
    await closed;
    if (failure) throw failure;
    const message = (await complaint).trim();
    if (message.startsWith('rg: ')) {
      throw new Refusal('invalid', `Correct the pattern and try again: ${message.slice(4, 1000)}`);
    }
    if (message) throw new Error(`ripgrep could not run: ${message}`);
  } finally {
    clearTimeout(timer);
    signal.removeEventListener('abort', abort);
    kill();
    await closed;
  }
}
