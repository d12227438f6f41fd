import { randomBytes } from 'node:crypto';
import { createServer, type Server } from 'node:http';
import { packagePath } from '@/server/package-root';
import { Refusal } from '@/server/protocol/refusal';
import type { Handler } from './respond';

export type WebMode = 'production' | 'development' | 'none';

export interface Web {
  handle: Handler;
  close(): Promise<void>;
}

const NO_WEB: Web = {
  handle() {
    throw new Refusal('not_found', 'There is nothing at this address.');
  },
  async close() {},
};

/** The pages, served by Next. */
export async function startWeb(server: Server, mode: WebMode): Promise<Web> {
  if (mode === 'none') return NO_WEB;
  const dev = mode === 'development';
  process.env.NEXT_TELEMETRY_DISABLED = '1';
  const { default: next } = await import('next');
  // Next would claim Socket.IO's upgrades too, so it gets a server that never listens.
  const decoy = createServer();
  const app = next({ dev, dir: packagePath(), httpServer: decoy });
  await app.prepare();
  if (dev) {
    server.on('upgrade', (request, socket, head) => {
      if (request.url?.startsWith('/_next/')) decoy.emit('upgrade', request, socket, head);
    });
  }
  const render = app.getRequestHandler();

  return {
    handle(request, response) {
      const policy = contentSecurityPolicy(randomBytes(16).toString('base64'), dev);
      // Next and our layout find the nonce in the request's policy.
      request.headers['content-security-policy'] = policy;
      response.setHeader('content-security-policy', policy);
      return render(request, response);
    },
    close: () => app.close(),
  };
}

function contentSecurityPolicy(nonce: string, dev: boolean): string {
  return [
    "default-src 'self'",
    // React evaluates code in development, to rebuild the server's stack traces.
    `script-src 'self' 'nonce-${nonce}' 'strict-dynamic'${dev ? " 'unsafe-eval'" : ''}`,
    // Menus, charts and editors place themselves with style attributes, which take no nonce.
    "style-src 'self' 'unsafe-inline'",
    "img-src 'self' blob: data:",
    "connect-src 'self'",
    "frame-src 'none'",
    "frame-ancestors 'none'",
    "object-src 'none'",
    "base-uri 'none'",
    "form-action 'self'",
  ].join('; ');
}
