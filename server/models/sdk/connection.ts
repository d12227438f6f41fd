import { fetch, type RequestInit } from 'undici';
import { responseFailure } from '../error-response';
import { NO_TIMEOUTS, overfull, RESPONSE_BYTES, sendableKey } from '../exchange';
import { connectionFailure } from '../failure';
import type { ConnectedProvider } from '../targets';
import type { Attempt } from '../wire';

/** Settings for an SDK's provider. All are given, since the SDK would fill a gap from the environment. */
export function connectionSettings(provider: ConnectedProvider, attempt: Attempt) {
  const dispatcher = attempt.dispatcher.compose(
    (dispatch) => (options, handler) => dispatch({ ...options, ...NO_TIMEOUTS }, handler),
  );

  async function guardedFetch(url: string | URL | Request, init?: globalThis.RequestInit): Promise<Response> {
    // A redirect would carry the key's header to another host.
    const options: RequestInit = { ...(init as RequestInit), dispatcher, redirect: 'manual' };
    const response = await fetch(String(url), options).catch((error: unknown) => {
      throw connectionFailure(provider, error);
    });
    const { status } = response;
    const headers = Object.fromEntries(response.headers);
    const body = (response.body as ReadableStream<Uint8Array> | null)?.pipeThrough(sizeLimit(provider));
    const limited = new Response(body, { headers });
    if (response.ok && headers['content-type']?.includes('text/event-stream')) return limited;
    throw responseFailure(provider, { status, headers, body: await limited.text() });
  }

  return { baseURL: provider.baseUrl, apiKey: sendableKey(provider), fetch: guardedFetch };
}

function sizeLimit(provider: ConnectedProvider): TransformStream<Uint8Array, Uint8Array> {
  let received = 0;
  return new TransformStream({
    transform(bytes, stream) {
      received += bytes.length;
      if (received > RESPONSE_BYTES) throw overfull(provider, RESPONSE_BYTES);
      stream.enqueue(bytes);
    },
  });
}
