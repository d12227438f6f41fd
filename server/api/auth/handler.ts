import type { IncomingMessage, ServerResponse } from 'node:http';
import { createRequire } from 'node:module';
import { text } from 'node:stream/consumers';
import type { NextApiRequest, NextApiResponse } from 'next';
import { formatBytes, KIB } from '@/server/protocol/limits';
import { Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import type { Throttles } from '@/server/teams/throttle';
import type { Handler } from '../respond';
import { cookiesOf } from './cookies';
import { authOptions } from './options';
import { clientAddress, originOf, requireSameOrigin } from './origin';

export const AUTH_PATH = '/api/auth/';
const FORM_BYTES = 64 * KIB;
// Leaves out `_log`, through which anyone could write to the server's log.
const ACTIONS = ['providers', 'session', 'csrf', 'signin', 'signout', 'callback', 'error'];

// next-auth is CommonJS with a default export, which Node and Vitest import differently.
const require = createRequire(import.meta.url);

/** next-auth outside Next, which keeps database code out of the web bundle. */
export function createAuthHandler(services: Services, throttles: Throttles): Handler {
  // These are next-auth's only way to learn its origin. It is to take it from the headers set below.
  process.env.AUTH_TRUST_HOST = 'true';
  delete process.env.NEXTAUTH_URL;

  return async (request, response, url) => {
    const nextauth = url.pathname.slice(AUTH_PATH.length).split('/');
    if (!ACTIONS.includes(nextauth[0] ?? ''))
      throw new Refusal('not_found', 'There is nothing at this address.');
    const isPost = request.method === 'POST';
    if (isPost) requireSameOrigin(services, request);

    const { host, protocol } = new URL(originOf(services, request));
    const apiRequest: Pick<NextApiRequest, 'method' | 'headers' | 'cookies' | 'query' | 'body'> = {
      method: request.method,
      headers: { 'x-forwarded-host': host, 'x-forwarded-proto': protocol.slice(0, -1) },
      cookies: cookiesOf(request),
      query: { ...Object.fromEntries(url.searchParams), nextauth },
      body: isPost ? await readForm(request) : undefined,
    };
    const { default: nextAuth }: typeof import('next-auth') = require('next-auth');
    const options = authOptions(services, request, throttles(clientAddress(services, request)));
    response.setHeader('cache-control', 'no-store');
    await nextAuth(apiRequest as NextApiRequest, apiResponse(response), options);
  };
}

async function readForm(request: IncomingMessage): Promise<Record<string, string>> {
  // Node reads no more than the declared length, and a chunked body declares none.
  if (request.headers['transfer-encoding'] || Number(request.headers['content-length']) > FORM_BYTES) {
    throw new Refusal(
      'too_large',
      `A sign-in form needs a Content-Length of at most ${formatBytes(FORM_BYTES)}.`,
    );
  }
  return Object.fromEntries(new URLSearchParams(await text(request)));
}

/** The three helpers of Next's response that next-auth uses. */
function apiResponse(response: ServerResponse): NextApiResponse {
  const json = (body: unknown) =>
    response.setHeader('content-type', 'application/json').end(JSON.stringify(body));
  return Object.assign(response, {
    status: (statusCode: number) => Object.assign(response, { statusCode }),
    json,
    send: (body: unknown) => (typeof body === 'object' ? json(body) : response.end(body)),
  }) as unknown as NextApiResponse;
}
