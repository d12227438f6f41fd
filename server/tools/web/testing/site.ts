import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';
import { call, startCrew, together } from '@/test/crew';

/** A loopback server with a handler for each path. It keeps the requests that reached it. */
export async function startSite(handlers) {
  const requests = [];
  const server = createServer((request, response) => {
    const url = new URL(request.url, 'http://site');
    requests.push({
      path: url.pathname,
      query: Object.fromEntries(url.searchParams),
      headers: request.headers,
    });
    (handlers[url.pathname] ?? send('text/plain', 'Not here', 404))(response, url);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const host = `127.0.0.1:${server.address().port}`;
  return { host, url: `http://${host}`, requests };
}

export const send =
  (type, body, status = 200, headers = {}) =>
  (response) =>
    response.writeHead(status, { 'content-type': type, ...headers }).end(body);

export const json = (value, status) => send('application/json', JSON.stringify(value), status);

/** What an agent hears from calling one tool with each of these inputs. */
export async function resultsOf(tool, inputs, options) {
  const calls = together(...inputs.map((input) => call(tool, input)));
  const session = await startCrew({ agent: { tools: [tool], says: [calls, 'Done.'] } }, options);
  await session.asked('agent', 2);
  return { session, results: session.heard('agent').slice(1) };
}
