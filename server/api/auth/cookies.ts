import type { IncomingMessage } from 'node:http';
import { parse } from 'cookie';
import { z } from 'zod';
import type { Site } from './origin';

export const signInSchema = z.object({ userId: z.string(), signInId: z.string() });

export function usesSecureCookies({ publicUrl }: Site): boolean {
  return publicUrl.startsWith('https:');
}

export function cookiesOf(request: IncomingMessage) {
  return parse(request.headers.cookie ?? '');
}

/** One of next-auth's cookies, by the last part of its name. */
export function authCookie(services: Site, request: IncomingMessage, name: 'session-token' | 'callback-url') {
  return cookiesOf(request)[`${usesSecureCookies(services) ? '__Secure-' : ''}next-auth.${name}`];
}
