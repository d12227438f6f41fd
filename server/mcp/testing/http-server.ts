import { once } from 'node:events';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/streamableHttp.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';
import { onTestFinished } from 'vitest';

/**
 * The SDK's server on loopback, listing one tool a page. `tools` gives each tool's text, and `intercept`
 * answers a request in the SDK's place by returning true.
 */
export async function serveMcp(tools = { ping: () => 'pong' }, intercept = (_request, _response) => false) {
  const requests = [];
  const sessions = new Map();
  const names = Object.keys(tools);

  async function newSession() {
    const server = new Server({ name: 'test', version: '1' }, { capabilities: { tools: {} } });
    server.setRequestHandler(ListToolsRequestSchema, ({ params }) => {
      const at = Number(params?.cursor ?? 0);
      const nextCursor = at + 1 < names.length ? String(at + 1) : undefined;
      return { tools: [{ name: names[at], inputSchema: { type: 'object' } }], nextCursor };
    });
    server.setRequestHandler(CallToolRequestSchema, async ({ params }, extra) => ({
      content: [{ type: 'text', text: await tools[params.name](extra) }],
    }));
    const transport = new StreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (id) => void sessions.set(id, transport),
      onsessionclosed: (id) => void sessions.delete(id),
    });
    await server.connect(transport);
    return transport;
  }

  const http = createServer(async (request, response) => {
    const body = request.method === 'POST' ? await json(request) : undefined;
    const seen = { url: request.url, headers: request.headers, ...body };
    requests.push(seen);
    if (intercept(seen, response)) return;
    const transport = sessions.get(request.headers['mcp-session-id']) ?? (await newSession());
    await transport.handleRequest(request, response, body);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  const close = () => http.close().closeAllConnections();
  onTestFinished(close);
  const host = `127.0.0.1:${http.address().port}`;
  const sent = (method) => requests.filter((request) => request.method === method);
  return { host, url: `http://${host}/mcp`, requests, sent, sessions, close };
}
