import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';

/** A loopback server that keeps what it is sent, and answers with `status`. */
export async function startReceiver() {
  const server = createServer(async (request, response) => {
    receiver.requests.push({ headers: request.headers, body: await text(request) });
    response.writeHead(receiver.status).end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  const receiver = {
    url: `http://127.0.0.1:${server.address().port}/hook`,
    status: 204,
    requests: [],
    types: () => receiver.requests.map(({ body }) => JSON.parse(body).data.type),
  };
  return receiver;
}
