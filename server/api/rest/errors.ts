import type { ServerResponse } from 'node:http';
import type { Logger } from 'pino';
import { z } from 'zod';
import { REFUSAL_STATUS, sendJson } from '@/server/api/respond';
import { EnvironmentRefusal } from '@/server/environments/store';
import { FAULT_MESSAGE, Refusal, type RefusalCode } from '@/server/protocol/refusal';

const ERROR_TYPES: Record<RefusalCode, string> = {
  invalid: 'invalid_request_error',
  unauthenticated: 'authentication_error',
  forbidden: 'permission_error',
  not_found: 'not_found_error',
  conflict: 'conflict_error',
  too_large: 'request_too_large',
  limit: 'rate_limit_error',
};

export const errorSchema = z.object({
  type: z.literal('error'),
  error: z.object({
    type: z.enum([...Object.values(ERROR_TYPES), 'api_error']),
    message: z.string(),
    param: z.string().optional(),
    details: z.object({ error_code: z.string() }).optional(),
  }),
  request_id: z.string(),
});

export class FieldRefusal extends Refusal {
  constructor(
    readonly param: string,
    problem: string,
    code: RefusalCode = 'invalid',
  ) {
    super(code, `${param}: ${problem}`);
  }
}

export function sendError(logger: Logger, response: ServerResponse, error: unknown): void {
  // A client that hangs up in the middle of its request is no fault of ours.
  if (response.destroyed) return;
  const request_id = String(response.getHeader('request-id'));
  const isRefusal = error instanceof Refusal;
  if (!isRefusal) logger.error({ err: error, requestId: request_id }, 'A REST request failed');
  if (response.headersSent) return void response.destroy();

  // SDKs repeat a 409 or 429 within a second, which mends none of ours.
  if (isRefusal) response.setHeader('x-should-retry', 'false');
  sendJson(response, isRefusal ? REFUSAL_STATUS[error.code] : 500, {
    type: 'error',
    error: isRefusal ? describe(error) : { type: 'api_error', message: FAULT_MESSAGE },
    request_id,
  } satisfies z.infer<typeof errorSchema>);
}

function describe(refusal: Refusal) {
  return {
    type: ERROR_TYPES[refusal.code],
    message: refusal.message,
    ...(refusal instanceof FieldRefusal && { param: refusal.param }),
    ...(refusal instanceof EnvironmentRefusal && { details: { error_code: refusal.reason } }),
  };
}
