import { generateKeyPairSync } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';
import { onTestFinished } from 'vitest';
import { startInstallation } from '@/server/teams/testing/installation';
import { newBrowser, trpcClient } from '@/test/people';

const CLIENT = { client_id: 'deputree', client_secret: 'dummy-secret' };
const signingKey = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'jwk' });

/** A server that trusts a real OpenID provider on loopback, which vouches for whatever claims a test gives. */
export async function startWithIdentityProvider(kind, env = {}) {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const app = await startInstallation(kind, {
    DEPUTREE_OIDC_ISSUER: issuer,
    DEPUTREE_OIDC_CLIENT_ID: CLIENT.client_id,
    DEPUTREE_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    ...env,
  });

  let visitor;
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [`${app.url}/api/auth/callback/oidc`] }],
    jwks: { keys: [signingKey] },
    claims: { email: ['email', 'email_verified'], profile: ['name'] },
    features: { devInteractions: { enabled: false } },
    ttl: { Interaction: 600, Grant: 600, Session: 600, AccessToken: 600, IdToken: 600 },
    findAccount: (_context, accountId) => ({ accountId, claims: () => visitor }),
  });
  const serve = provider.callback();
  server.on('request', async (request, response) => {
    if (!request.url.startsWith('/interaction/')) return serve(request, response);
    const grant = new provider.Grant({ accountId: visitor.sub, clientId: CLIENT.client_id });
    grant.addOIDCScope('openid email profile');
    const result = { login: { accountId: visitor.sub }, consent: { grantId: await grant.save() } };
    await provider.interactionFinished(request, response, result);
  });

  /** Follows the redirects until one leads to a page of ours. */
  async function signInAs(claims, callbackUrl = '/') {
    visitor = claims;
    const browser = newBrowser(app.url);
    let next = await browser.postAuth('signin/oidc', { callbackUrl });
    while (next.origin === issuer || next.pathname.startsWith('/api/auth/')) {
      next = new URL((await browser.visit(next)).headers.get('location'), next);
    }
    return { page: next.pathname + next.search, trpc: trpcClient(app.url, { cookie: browser.cookie() }) };
  }

  return { app, signInAs };
}
