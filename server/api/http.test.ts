import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { describe, expect, it, onTestFinished } from 'vitest';
import { signInMessage } from '@/server/protocol/accounts';
import { LIMITS } from '@/server/protocol/limits';
import { refusalOf, startInstallation } from '@/server/teams/testing/installation';
import { addPerson, newBrowser, PASSWORD, signIn, trpcClient } from '@/test/people';
import { clientAddress, isSameOrigin } from './auth/origin';
import { attachHttp } from './http';

/** Sends text as it is, and returns the first bytes of the answer. */
async function sendRaw(url, text) {
  const socket = connect(Number(new URL(url).port), '127.0.0.1');
  socket.write(text);
  const [answer] = await once(socket, 'data');
  socket.destroy();
  return String(answer);
}

describe('the one server', () => {
  it('answers bad requests with an error, and stays up', async () => {
    const { url } = await startInstallation();
    const head = (line, more = '') => `${line} HTTP/1.1\r\nHost: localhost\r\n${more}\r\n`;
    const json = (length) => `Content-Type: application/json\r\nContent-Length: ${length}\r\n`;
    const requests = [
      [head('OPTIONS *'), 400],
      [head('GET //'), 404],
      [head('GET /share/%'), 404],
      [head('GET /v1/agents'), 401],
      [head('GET /api/v1/cloud/agents'), 401],
      [head('GET /api/auth/unknown'), 404],
      [head('GET /api/auth/callback/unknown'), 400],
      [head('GET /api/trpc/%'), 400],
      [head('GET /api/trpc/account.me', 'Cookie: next-auth.session-token=%garbage\r\n'), 401],
      [`${head('POST /api/trpc/account.signUp', json(1))}{`, 400],
      // These send no body, so the refusal cannot have waited for one.
      [head('POST /api/trpc/account.signUp', json(LIMITS.requestBodyBytes + 1)), 413],
      [head('POST /api/trpc/account.signUp?batch=1', json(LIMITS.requestBodyBytes + 1)), 413],
      [head('POST /api/auth/callback/credentials', json(1_000_000)), 413],
    ];
    for (const [text, status] of requests)
      expect(await sendRaw(url, text), text).toMatch(`HTTP/1.1 ${status}`);

    const health = await fetch(`${url}/healthz`);
    expect(health.status).toBe(200);
    expect(Object.fromEntries(health.headers)).toMatchObject({
      'x-content-type-options': 'nosniff',
      'referrer-policy': 'no-referrer',
    });
  });

  it('names the limit when a body is too large, whether or not its length is declared', async () => {
    const { url, stranger } = await startInstallation();
    const token = 'x'.repeat(LIMITS.requestBodyBytes);
    expect(await refusalOf(stranger.account.resetPassword.mutate({ token, password: PASSWORD }))).toBe(
      'PAYLOAD_TOO_LARGE: The request exceeds the limit of 8 MiB.',
    );
    const chunked = await fetch(`${url}/api/trpc/account.resetPassword`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: new Blob([JSON.stringify({ token })]).stream(),
      duplex: 'half',
    });
    expect([chunked.status, await chunked.text()]).toEqual([413, expect.stringContaining('limit of 8 MiB')]);
  });

  it("refuses what another site's page sends with our cookies", async () => {
    const app = await startInstallation();
    const { cookie, teamId, trpc } = await addPerson(app);
    const rename = (headers, name) =>
      refusalOf(trpcClient(app.url, { cookie, teamId, headers }).team.rename.mutate({ name }));

    expect(await rename({ origin: app.url }, 'Ours')).toBe('not refused');
    const foreign = [
      { origin: 'https://elsewhere.example' },
      { origin: 'http://127.0.0.1:1' },
      { origin: 'null' },
      { 'sec-fetch-site': 'same-site' },
    ];
    for (const headers of foreign) {
      expect(await rename(headers, 'Theirs')).toMatch(/^FORBIDDEN: Requests from other sites are refused/);
      expect((await newBrowser(app.url, headers).visit('/api/auth/signout', {})).status).toBe(403);
    }
    expect((await trpc.team.get.query()).name).toBe('Ours');
  });

  it('works under any name of the machine while no public URL is set', async () => {
    const app = await startInstallation();
    const { email } = await addPerson(app);
    const origin = app.url.replace('127.0.0.1', 'localhost');
    const browser = newBrowser(origin, { origin });

    const next = await browser.postAuth('callback/credentials', {
      email,
      password: PASSWORD,
      callbackUrl: '/t/1',
    });
    expect(next.href).toBe(`${origin}/t/1`);
    const me = await trpcClient(origin, { cookie: browser.cookie(), headers: { origin } }).account.me.query();
    expect(me.user.email).toBe(email);
    expect(
      isSameOrigin(app.services, { headers: { host: 'Build-Box:3000', origin: 'http://build-box:3000' } }),
    ).toBe(true);
  });

  it('keeps to the public URL behind a TLS proxy, with secure cookies', async () => {
    const app = await startInstallation();
    const { email } = await addPerson(app);
    const publicUrl = 'https://deputree.example';
    const services = { ...app.services, publicUrl, config: { ...app.services.config, publicUrl } };
    const server = createServer().listen(0, '127.0.0.1');
    await once(server, 'listening');
    const http = await attachHttp(server, services, { web: 'none' });
    onTestFinished(() => http.close().then(() => server.close().closeAllConnections()));
    const inner = `http://127.0.0.1:${server.address().port}`;

    const browser = newBrowser(inner, { origin: publicUrl });
    const fields = { email, password: PASSWORD, callbackUrl: 'https://elsewhere.example/' };
    expect((await browser.postAuth('callback/credentials', fields)).origin).toBe(publicUrl);
    expect((await browser.visit('/api/auth/session')).headers.getSetCookie()).toContainEqual(
      expect.stringMatching(/^__Secure-next-auth\.session-token=.*; HttpOnly; Secure; SameSite=Lax$/),
    );
    const me = (origin) =>
      refusalOf(trpcClient(inner, { cookie: browser.cookie(), headers: { origin } }).account.me.query());
    expect([await me(publicUrl), await me(inner)]).toEqual([
      'not refused',
      expect.stringMatching(/^FORBIDDEN/),
    ]);

    const from = (remoteAddress) => ({
      socket: { remoteAddress },
      headers: { 'x-forwarded-for': '192.0.2.1, 192.0.2.2' },
    });
    expect(clientAddress(services, from('::ffff:127.0.0.1'))).toBe('192.0.2.2');
    expect(clientAddress(services, from('11.0.0.1'))).toBe('11.0.0.1');
    expect(clientAddress(app.services, from('127.0.0.1'))).toBe('127.0.0.1');
  });

  it('answers a wrong password and an unknown address alike, and throttles guesses', async () => {
    const app = await startInstallation();
    const { email } = await addPerson(app);
    const errorOf = async (address, password) => (await signIn(app.url, address, password)).error;

    const wrong = await Promise.all(Array.from({ length: 10 }, () => errorOf(email, 'wrong')));
    expect(new Set([...wrong, await errorOf('nobody@example.com', PASSWORD)])).toEqual(
      new Set(['CredentialsSignin']),
    );
    expect(signInMessage(await errorOf(email, PASSWORD))).toMatch(/^Too many attempts/);
  });
});
