import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { FAULT_MESSAGE, Refusal, type RefusalCode } from '@/server/protocol/refusal';

export type Handler = (request: IncomingMessage, response: ServerResponse, url: URL) => unknown;

export const REFUSAL_STATUS: Record<RefusalCode, number> = {
  invalid: 400,
  unauthenticated: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  limit: 429,
};

export function sendJson(response: ServerResponse, status: number, body: object): void {
  response.writeHead(status, { 'content-type': 'application/json', 'cache-control': 'no-store' });
  response.end(JSON.stringify(body));
}

export function sendFailure(logger: Logger, response: ServerResponse, error: unknown): void {
  // A client that hangs up in the middle of its request is no fault of ours.
  if (response.destroyed) return;
  const isRefusal = error instanceof Refusal;
  if (!isRefusal) logger.error({ err: error }, 'A request failed');
  if (response.headersSent) response.destroy();
  else if (isRefusal) sendJson(response, REFUSAL_STATUS[error.code], { message: error.message });
  else sendJson(response, 500, { message: FAULT_MESSAGE });
}
