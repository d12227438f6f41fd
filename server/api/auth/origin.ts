import type { IncomingMessage } from 'node:http';
import ipaddr from 'ipaddr.js';
import { Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';

export type Site = Pick<Services, 'config' | 'publicUrl'>;

/**
 * Where the browser believes it is. With no public URL set, that is whichever name it asked for. A foreign
 * name that points here gains nothing by it, since the browser sends that name none of our cookies.
 */
export function originOf({ config, publicUrl }: Site, { headers }: IncomingMessage): string {
  if (config.publicUrl || !headers.host) return publicUrl;
  return URL.parse(`http://${headers.host}`)?.origin ?? publicUrl;
}

/** False for a request that another site's page made. Programs send neither header, and pass. */
export function isSameOrigin(services: Site, request: IncomingMessage): boolean {
  const { origin, 'sec-fetch-site': site } = request.headers;
  if (origin !== undefined) return origin === originOf(services, request);
  return site === undefined || site === 'same-origin' || site === 'none';
}

export function requireSameOrigin(services: Site, request: IncomingMessage): void {
  const refusal = crossSiteRefusal(services, request);
  if (refusal) throw refusal;
}

export function crossSiteRefusal(services: Site, request: IncomingMessage): Refusal | undefined {
  if (isSameOrigin(services, request)) return undefined;
  return new Refusal(
    'forbidden',
    `Requests from other sites are refused. Open Deputree at ${services.publicUrl}, or set DEPUTREE_PUBLIC_URL to the address that you use.`,
  );
}

/** Believes `X-Forwarded-For` only where a proxy is expected, and then only the entry that the proxy added. */
export function clientAddress({ config }: Site, { socket, headers }: IncomingMessage): string {
  const peer = socket.remoteAddress ?? '';
  const isProxy = config.publicUrl && ipaddr.isValid(peer) && ipaddr.process(peer).range() !== 'unicast';
  const forwarded = String(headers['x-forwarded-for']).split(',').at(-1)?.trim() ?? '';
  return isProxy && ipaddr.isValid(forwarded) ? forwarded : peer;
}
