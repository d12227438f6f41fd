import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { FetchLike } from '@modelcontextprotocol/sdk/shared/transport.js';
import { type Dispatcher, fetch, type RequestInit } from 'undici';
import type { Link, Watcher } from './link';

export interface HttpTarget {
  kind: 'http';
  url: string;
  secrets: Record<string, string>;
  dispatcher: Dispatcher;
}

const FAREWELL_MS = 2000;

/** The SDK follows redirects only within the origin, so the headers reach no other. */
export async function httpLink({ url, secrets, dispatcher }: HttpTarget, watcher: Watcher): Promise<Link> {
  const { StreamableHTTPClientTransport } = await import(
    '@modelcontextprotocol/sdk/client/streamableHttp.js'
  );
  const answered = new Set<unknown>();
  let lastSent: Promise<unknown> = Promise.resolve();

  /** Counts an answer's bytes, and notices an event stream that ends for good without one. */
  function watching(requestId: unknown, isEventStream: boolean) {
    let isResumable = false;
    return new TransformStream<Uint8Array, Uint8Array>({
      transform(chunk, stream) {
        watcher.received(chunk.length);
        isResumable ||= isEventStream && /^id:/m.test(Buffer.from(chunk).toString());
        stream.enqueue(chunk);
      },
      flush() {
        if (!isEventStream || isResumable || requestId === undefined) return;
        void nextTurn().then(() => answered.has(requestId) || watcher.broke('hung up without answering'));
      },
    });
  }

  const watchedFetch: FetchLike = async (target, init = {}) => {
    const headers = new Headers(init.headers);
    // We take no unprompted messages, so no socket stays open between calls.
    if (init.method === 'GET' && !headers.has('last-event-id')) return new Response(null, { status: 405 });
    const sent = fetch(target, { ...(init as RequestInit), headers: [...headers], dispatcher });
    lastSent = sent;
    const response = await sent;
    const watch = watching(
      typeof init.body === 'string' ? JSON.parse(init.body).id : undefined,
      response.ok && /event-stream/.test(response.headers.get('content-type') ?? ''),
    );
    const body = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(watch);
    return new Response(body, { status: response.status, headers: [...response.headers] });
  };

  const transport = new StreamableHTTPClientTransport(new URL(url), {
    fetch: watchedFetch,
    requestInit: { headers: secrets },
  });
  transport.onmessage = (message) => {
    if ('id' in message && !('method' in message)) answered.add(message.id);
  };

  async function takeLeave() {
    // The notice that a call was cancelled may be about to go out.
    await nextTurn();
    await lastSent.catch(() => {});
    await transport.terminateSession();
  }

  return {
    transport,
    async end() {
      await Promise.race([takeLeave().catch(() => {}), sleep(FAREWELL_MS, undefined, { ref: false })]);
      await transport.close();
    },
  };
}
