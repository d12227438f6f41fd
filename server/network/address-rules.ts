import { isIP } from 'node:net';
import ipaddr from 'ipaddr.js';
import { z } from 'zod';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

type Allowance =
  { kind: 'name'; name: string; port?: number } | { kind: 'range'; range: [Address, number]; port?: number };

/** One connection: the host as its URL names it, and one of the addresses that the host stands for. */
export interface Destination {
  host: string;
  port: number;
  address: string;
}

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const HOST_AND_PORT = /^(?<host>\[[\da-f:.]+\]|[\p{L}\p{N}_.-]+)(?::(?<port>\d{1,5}))?$/iu;

export const allowedAddressSchema = z
  .string()
  .trim()
  .refine((entry) => parseAllowance(entry) !== undefined, {
    error: ({ input }) =>
      `"${input}" is not a host, host:port, IP address or CIDR range, such as gpu.internal:8000 or 10.0.0.0/8`,
  });

/** Public addresses are open to all; any other only where the operator lists it. */
export function createAddressRule(allowed: string[]): (destination: Destination) => boolean {
  const allowances = allowed.flatMap((entry) => parseAllowance(allowedAddressSchema.parse(entry)) ?? []);
  return ({ host, port, address }) => {
    const target = parseAddress(address);
    return (
      isPublic(target) ||
      allowances.some(
        (allowance) =>
          (allowance.port ?? port) === port &&
          (allowance.kind === 'name' ? allowance.name === bareHost(host) : within(target, allowance.range)),
      )
    );
  };
}

/** A URL's host name without the brackets of an IPv6 address or the dot of a fully qualified name. */
export function bareHost(hostname: string): string {
  return hostname.replace(/^\[|\]$|\.$/g, '');
}

function parseAllowance(entry: string): Allowance | undefined {
  if (ipaddr.isValidCIDR(entry) && isIP(entry.slice(0, entry.indexOf('/')))) {
    return { kind: 'range', range: ipaddr.parseCIDR(entry) };
  }
  const parts = HOST_AND_PORT.exec(isIP(entry) === 6 ? `[${entry}]` : entry)?.groups;
  if (!parts || !URL.canParse(`http://${parts.host}:${parts.port ?? ''}`)) return undefined;
  const port = parts.port === undefined ? undefined : Number(parts.port);
  // Hosts are compared as URLs spell them: in lower case and Punycode, with numbers in their usual form.
  const name = bareHost(new URL(`http://${parts.host}`).hostname);
  if (!isIP(name)) return { kind: 'name', name, port };
  const address = parseAddress(name);
  return { kind: 'range', range: [address, address.kind() === 'ipv4' ? 32 : 128], port };
}

/** An IPv6 address that only carries an IPv4 one is judged as that one. */
function parseAddress(text: string): Address {
  const address = ipaddr.process(text.replace(/%.*/, ''));
  return within(address, NAT64) ? ipaddr.fromByteArray(address.toByteArray().slice(-4)) : address;
}

function isPublic(address: Address): boolean {
  return address.range() === 'unicast' && (address.kind() === 'ipv4' || within(address, GLOBAL_UNICAST));
}

function within(address: Address, range: [Address, number]): boolean {
  return address.kind() === range[0].kind() && address.match(range);
}
