import type { Dispatcher } from 'undici';
import { formatBytes, KIB, MIB } from '@/server/protocol/limits';
import { type ResponseHeaders, responseFailure } from './error-response';
import { connectionFailure, ProviderFailure } from './failure';
import type { ConnectedProvider } from './targets';
import { endless } from './watchdog';
import type { Attempt } from './wire';

/** The most text that is held unparsed: a whole body, or one event of a stream. */
export const BUFFER_CHARACTERS = 16 * MIB;
/** Room for the longest reply at a token an event, each in an envelope of some hundred bytes. */
export const RESPONSE_BYTES = 128 * MIB;
const ERROR_BODY_CHARACTERS = 64 * KIB;
/** How long a response that has said everything may take to end, and so leave its connection for reuse. */
const LINGER_MS = 250;
/** The watchdog keeps the time. Undici's own limits would cut a longer stall time-out short. */
export const NO_TIMEOUTS = { headersTimeout: 0, bodyTimeout: 0 };

interface Exchange {
  /** Follows the base URL. */
  path: string;
  /** JSON to post, in parts. Without it, the request is a GET. */
  body?: Buffer[];
  /**
   * Gets a successful response's text, a network read at a time, and says whether it now has all that it
   * needs. What it throws ends the exchange.
   */
  onText(text: string): boolean;
}

/** One request on undici's lowest interface: fetch and web streams cost more than the rest of a model call. */
export function exchange(
  provider: ConnectedProvider,
  { dispatcher, signal }: Pick<Attempt, 'dispatcher' | 'signal'>,
  { path, body = [], onText }: Exchange,
): Promise<void> {
  const url = new URL(provider.baseUrl + path);
  const length = body.reduce((sum, part) => sum + part.length, 0);
  const request = {
    origin: url.origin,
    path: url.pathname + url.search,
    method: length > 0 ? 'POST' : 'GET',
    headers: {
      'content-type': 'application/json',
      'content-length': String(length),
      'user-agent': 'deputree',
      ...credentials(provider),
    },
    // Undici takes any iterable, though its types don't say so. One buffer is its quickest case.
    body: body.length > 1 ? (body as unknown as Buffer) : body[0],
    ...NO_TIMEOUTS,
  };

  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    const decoder = new TextDecoder();
    const unread: Buffer[] = [];
    let connection: Dispatcher.DispatchController | undefined;
    let refused: { status: number; headers: ResponseHeaders; body: string } | undefined;
    let received = 0;
    let satisfied = false;
    let lingering: NodeJS.Timeout | undefined;

    function fail(error: unknown): void {
      reject(error);
      connection?.abort(error as Error);
    }

    function read(): void {
      if (unread.length === 0) return;
      const text = decoder.decode(Buffer.concat(unread.splice(0)), { stream: true });
      try {
        if (refused) {
          refused.body += text;
          if (refused.body.length > ERROR_BODY_CHARACTERS) throw responseFailure(provider, refused);
        } else if (onText(text)) {
          satisfied = true;
          resolve();
          if (connection) lingering = setTimeout(fail, LINGER_MS, new Error('The response was left open.'));
        }
      } catch (error) {
        fail(error);
      }
    }

    function close(error?: Error): void {
      connection = undefined;
      clearTimeout(lingering);
      read();
      if (refused) reject(responseFailure(provider, refused));
      else if (error) reject(connectionFailure(provider, error));
      else resolve();
    }

    signal.addEventListener('abort', () => fail(signal.reason));
    dispatcher.dispatch(request, {
      onRequestStart(controller) {
        connection = controller;
        if (signal.aborted) fail(signal.reason);
      },
      onResponseStart(_controller, status, headers) {
        if (status >= 300) refused = { status, headers, body: '' };
      },
      onResponseData(_controller, bytes) {
        received += bytes.length;
        if (received > RESPONSE_BYTES) fail(overfull(provider, RESPONSE_BYTES));
        // One network read brings many HTTP chunks, and undici hands them all over before a microtask runs.
        if (!satisfied && unread.push(bytes) === 1) queueMicrotask(read);
      },
      onResponseEnd: () => close(),
      onResponseError: (_controller, error) => close(error),
    });
  });
}

export function overfull(provider: ConnectedProvider, limit = BUFFER_CHARACTERS): ProviderFailure {
  return endless(provider, formatBytes(limit));
}

/** The key as a header can carry it. Keys are often pasted with white space around them. */
export function sendableKey(provider: ConnectedProvider): string {
  const key = provider.apiKey.trim();
  if (/^[ -~]*$/.test(key)) return key;
  throw new ProviderFailure(provider, {
    fault: 'authentication',
    problem: 'has an API key with characters that no key holds',
    advice: 'Copy the key again, and enter it in the model settings.',
    transient: false,
  });
}

function credentials(provider: ConnectedProvider): Record<string, string> {
  const key = sendableKey(provider);
  switch (provider.kind) {
    case 'openai-compatible':
      return key ? { authorization: `Bearer ${key}` } : {};
    case 'anthropic':
      return { 'x-api-key': key, 'anthropic-version': '2023-06-01' };
    case 'google':
      return { 'x-goog-api-key': key };
  }
}
