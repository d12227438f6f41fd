import { once } from 'node:events';
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { text as readText } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Script, type ScriptedMessage, viewRequest, type WireRequest } from './script';

export const SCRIPTED_MODEL_ID = 'scripted';
const CHARACTERS_PER_TOKEN = 4;

export interface ScriptedModel {
  /** An OpenAI-compatible base URL, ending in `/v1`. */
  url: string;
  close(): Promise<void>;
}

/** Serves a script as a streaming OpenAI-compatible model on loopback, for the demo, tests and benchmarks. */
export async function serveScript(script: Script): Promise<ScriptedModel> {
  const server = createServer((request, response) => {
    answer(script, request, response).catch((error: unknown) => {
      if (response.headersSent) response.destroy();
      else sendJson(response, 400, { error: { message: `The script failed: ${String(error)}` } });
    });
  });
  await once(server.listen({ port: 0, host: '127.0.0.1', backlog: 4096 }), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/v1`,
    async close() {
      server.close().closeAllConnections();
      await once(server, 'close');
    },
  };
}

async function answer(script: Script, request: IncomingMessage, response: ServerResponse): Promise<void> {
  if (request.method === 'GET') return sendJson(response, 200, { data: [{ id: SCRIPTED_MODEL_ID }] });
  const json = await readText(request);
  const body = JSON.parse(json) as WireRequest;
  const scripted = await script(viewRequest(body));
  const reply = typeof scripted === 'string' ? { text: scripted } : scripted;
  if ('status' in reply) {
    return sendJson(response, reply.status, { error: { message: reply.message } }, reply.headers);
  }
  await stream(response, body.model, { promptTokens: countTokens(json), ...reply });
}

async function stream(response: ServerResponse, model: string, reply: ScriptedMessage): Promise<void> {
  const { text = '', reasoning, calls = [], chunks = 20, chunkDelayMs, finish } = reply;
  const send = (chunk: object) => response.write(`data: ${JSON.stringify({ model, ...chunk })}\n\n`);
  const sendDelta = (delta: object, finishReason: string | null = null) =>
    send({ choices: [{ index: 0, delta, finish_reason: finishReason }] });

  response.writeHead(200, { 'content-type': 'text/event-stream' });
  sendDelta({ role: 'assistant', reasoning_content: reasoning });
  for (const content of split(text, chunks)) {
    if (chunkDelayMs) await sleep(chunkDelayMs);
    if (response.destroyed) return;
    sendDelta({ content });
  }
  for (const [index, { id = `call_${index}`, name, input }] of calls.entries()) {
    sendDelta({ tool_calls: [{ index, id, type: 'function', function: { name, arguments: '' } }] });
    for (const part of split(typeof input === 'string' ? input : JSON.stringify(input), 2)) {
      sendDelta({ tool_calls: [{ index, function: { arguments: part } }] });
    }
  }
  if (finish === 'stall') return;
  if (finish === 'drop') return void response.write('', () => response.destroy());

  sendDelta({}, finish ?? (calls.length > 0 ? 'tool_calls' : 'stop'));
  const completionTokens = countTokens(text + JSON.stringify(calls));
  send({ choices: [], usage: { prompt_tokens: reply.promptTokens, completion_tokens: completionTokens } });
  response.end('data: [DONE]\n\n');
}

function split(text: string, parts: number): string[] {
  const count = Math.min(parts, text.length);
  const boundary = (part: number) => Math.floor((part * text.length) / count);
  return Array.from({ length: count }, (_, part) => text.slice(boundary(part), boundary(part + 1)));
}

function countTokens(text: string): number {
  return Math.ceil(text.length / CHARACTERS_PER_TOKEN);
}

function sendJson(response: ServerResponse, status: number, body: object, headers = {}): void {
  response.writeHead(status, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}
