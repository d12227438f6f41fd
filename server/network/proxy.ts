import type { LookupAddress } from 'node:dns';
import { once } from 'node:events';
import { Agent } from 'node:http';
import type { AddressInfo, ListenOptions, LookupFunction, Socket } from 'node:net';
import { type PrepareRequestFunctionResult, RequestError, Server } from 'proxy-chain';
import { Refusal } from '@/server/protocol/refusal';

const MAX_CONNECTIONS = 512;

/** Gives the addresses at which a host may be reached, or rejects with a `Refusal`. */
export type Admit = (hostname: string, port: number) => Promise<LookupAddress[]>;

export interface FilteringProxy {
  /** Undefined on a Unix socket. */
  port?: number;
  close(): Promise<void>;
}

/** proxy-chain drops a connection that has no remote address, as all on a Unix socket do. */
class AnySocketServer extends Server {
  override onConnection(socket: Socket): void {
    this.registerConnection(socket);
    socket.on('error', () => socket.destroy());
  }
}

/** An HTTP and CONNECT proxy that goes only to the very addresses that `admit` gave. */
export async function startProxy(place: ListenOptions, admit: Admit): Promise<FilteringProxy> {
  // Connections are kept for this proxy alone, so that none made under another policy is used.
  const httpAgent = new Agent({ keepAlive: true });
  const proxy = new AnySocketServer({
    async prepareRequestFunction({ hostname, port, isHttp, request }) {
      // proxy-chain leaves a rejection unhandled, which ends the process, if it cannot decode these.
      const { username, password } = isHttp ? new URL(request.url ?? '') : { username: '', password: '' };
      if (username || password)
        throw new RequestError('Put credentials into the Authorization header, not the URL.\n', 400);
      const addresses = await admit(hostname, port).catch((error: unknown) => {
        if (error instanceof Refusal) throw new RequestError(`${error.message}\n`, 403);
        throw new RequestError(`The address of ${hostname} could not be found.\n`, 502);
      });
      // Nothing would close a connection that was made for a client that has left.
      if (request.socket.destroyed) throw new RequestError('The client has left.', 400);
      return { httpAgent, dnsLookup: pinnedTo(addresses) as PrepareRequestFunctionResult['dnsLookup'] };
    },
  });
  const { server } = proxy;
  server.maxConnections = MAX_CONNECTIONS;
  await once(server.listen(place), 'listening');
  return {
    port: (server.address() as Partial<AddressInfo>).port,
    async close() {
      httpAgent.destroy();
      await proxy.close(true);
    },
  };
}

function pinnedTo(addresses: LookupAddress[]): LookupFunction {
  return (_host, { all }, done) => {
    const [first] = addresses;
    // As late as a real look-up, since a connection that fails at once would have no error listener yet.
    setImmediate(() => (all || !first ? done(null, addresses) : done(null, first.address, first.family)));
  };
}
