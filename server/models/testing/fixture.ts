import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createAddressGuard } from '@/server/network/address-guard';
import { createModelGateway } from '../gateway';
import { serveScript } from '../scripted/server';

export const API_KEY = 'sk-dummy-0123456789';

/** A loopback server for the length of a test, which keeps every request that it gets. */
export async function serve(answer) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const raw = await text(request);
    const { url, headers, socket } = request;
    requests.push({ url, headers, socket, raw, body: raw && JSON.parse(raw) });
    await answer(response, requests.length, requests.at(-1));
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  const close = () => server.close().closeAllConnections();
  onTestFinished(close);
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, close };
}

export async function scripted(script) {
  const model = await serveScript(script);
  onTestFinished(model.close);
  return model;
}

export const events = (...chunks) =>
  chunks.map((chunk) => `data: ${typeof chunk === 'string' ? chunk : JSON.stringify(chunk)}\n\n`).join('');

export const openStream = (response) => response.writeHead(200, { 'content-type': 'text/event-stream' });

/** An answer that streams these chunks and ends. */
export const streaming =
  (...chunks) =>
  (response) =>
    openStream(response).end(events(...chunks));

export const answering =
  (status, body, headers = {}) =>
  (response) =>
    response.writeHead(status, headers).end(typeof body === 'string' ? body : JSON.stringify(body));

export const delta = (fields, finishReason = null) => ({
  choices: [{ delta: fields, finish_reason: finishReason }],
});
export const saying = (content) => streaming(delta({ content }, 'stop'), '[DONE]');
export const user = (text) => ({ role: 'user', text });
export const assistant = ({ text = '', calls = [], reasoning, replay }) => ({
  role: 'assistant',
  text,
  calls,
  reasoning,
  replay,
});
export const toolResult = (callId, text, isError = false) => ({
  role: 'tool',
  callId,
  name: 'Read',
  text,
  isError,
});

export const READ_TOOL = {
  name: 'Read',
  description: 'Reads a file.',
  parameters: { type: 'object', properties: { file_path: { type: 'string' } }, required: ['file_path'] },
};

export function providerAt(server, fields = {}) {
  return {
    id: 'acme',
    kind: 'openai-compatible',
    name: 'Acme',
    baseUrl: server.url,
    models: [{ id: 'small' }],
    apiKey: API_KEY,
    trusted: true,
    ...fields,
  };
}

export function gatewayWith({ allowed = [], ...options } = {}) {
  const guard = createAddressGuard(allowed);
  onTestFinished(guard.close);
  return createModelGateway({ guard, retry: { attempts: 3, baseDelayMs: 1 }, ...options });
}

/** A team whose default role holds the first model of each provider, in order. */
export function teamWith(providers, { effort, gateway, ...options } = {}) {
  const choices = providers.map((provider) => ({ providerId: provider.id, model: provider.models[0].id }));
  const settings = { providers, roles: [{ name: 'default', models: choices, effort }] };
  const models = (gateway ?? gatewayWith(options)).forTeam(async () => settings);
  const deltas = [];
  const retries = [];
  const ask = (request = {}, listener = {}) =>
    models.reply(
      { model: 'default', system: 'Be brief.', tools: [], messages: [user('Hello')], ...request },
      {
        signal: new AbortController().signal,
        onDelta: (kind, text) => deltas.push([kind, text]),
        onRetry: (error, delayMs) => retries.push({ fault: error.fault, delayMs }),
        ...listener,
      },
    );
  return { settings, models, ask, deltas, retries };
}

/** A team with one provider, which answers as told. */
export async function teamServedBy(answer, fields = {}, options = {}) {
  const server = await serve(answer);
  return { ...teamWith([providerAt(server, fields)], options), requests: server.requests };
}
