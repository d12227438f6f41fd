import { once } from 'node:events';
import { createServer } from 'node:http';
import { fetch } from 'undici';
import { expect, it, onTestFinished } from 'vitest';
import { createAddressGuard } from './address-guard';

const REFUSAL = {
  name: 'Refusal',
  code: 'forbidden',
  message: expect.stringContaining('DEPUTREE_PRIVATE_ADDRESSES'),
};

async function listen(answer = (response) => response.end('inside')) {
  const server = createServer((_request, response) => answer(response));
  const seen = { connections: 0 };
  server.on('connection', () => seen.connections++);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { port: server.address().port, seen };
}

function guardWith(allowed) {
  const guard = createAddressGuard(allowed);
  onTestFinished(guard.close);
  const get = async (url, trusted = false) =>
    (await fetch(url, { dispatcher: guard.dispatcher(trusted) })).text();
  return { ...guard, get };
}

it.each([
  '127.0.0.1',
  '127.1',
  '2130706433',
  '0x7f.0.0.1',
  '0177.0.0.1',
  '127.0.0.1.',
  '[::ffff:127.0.0.1]',
  'localhost',
])('refuses loopback spelled %s, on save and before connecting', async (host) => {
  const { port, seen } = await listen();
  const guard = guardWith([]);
  await expect(guard.check(`http://${host}:${port}`)).rejects.toMatchObject(REFUSAL);
  await expect(guard.get(`http://${host}:${port}`)).rejects.toMatchObject({ cause: REFUSAL });
  await expect(guard.get(`https://${host}:${port}`)).rejects.toMatchObject({ cause: REFUSAL });
  expect(seen.connections).toBe(0);
});

it("lets the operator's own URL through, and lends its connection to no one", async () => {
  const url = `http://127.0.0.1:${(await listen()).port}`;
  const guard = guardWith([]);
  expect(await guard.get(url, true)).toBe('inside');
  await expect(guard.get(url)).rejects.toMatchObject({ cause: REFUSAL });
});

it.each(['localhost', '127.0.0.0/8', '127.0.0.1'])('lets a name through when %s is listed', async (entry) => {
  const url = `http://localhost:${(await listen()).port}`;
  const guard = guardWith([entry]);
  await guard.check(url);
  expect(await guard.get(url)).toBe('inside');
});

it('refuses a redirect from a listed port to another', async () => {
  const hidden = await listen();
  const { port } = await listen((response) =>
    response.writeHead(302, { location: `http://127.0.0.1:${hidden.port}` }).end(),
  );
  await expect(guardWith([`127.0.0.1:${port}`]).get(`http://127.0.0.1:${port}`)).rejects.toMatchObject({
    cause: REFUSAL,
  });
  expect(hidden.seen.connections).toBe(0);
});

it.each(['not a url', 'file:///notes.txt'])('refuses %s as no web address', async (url) => {
  await expect(guardWith([]).check(url)).rejects.toMatchObject({ code: 'invalid' });
});
