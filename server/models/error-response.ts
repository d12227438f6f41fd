import { z } from 'zod';
import type { ModelFault } from '@/server/protocol/conversation';
import { notAModelApi, ProviderFailure } from './failure';
import type { ConnectedProvider } from './targets';

export type ResponseHeaders = Record<string, string | string[] | undefined>;

export interface ErrorResponse {
  /** Absent for an error inside a stream that began well. */
  status?: number;
  headers?: ResponseHeaders;
  body: string;
}

type ResponseFault = Exclude<ModelFault, 'not_configured' | 'unreachable' | 'stalled'>;

const EXPLANATIONS: Record<ResponseFault, { problem: string; advice: string }> = {
  authentication: {
    problem: 'refused the API key',
    advice: 'In the model settings, enter a valid key that may use this model.',
  },
  out_of_credit: {
    problem: 'says that the account is out of credit',
    advice: 'Add credit or raise the spending limit there, or choose another model.',
  },
  rate_limited: {
    problem: 'is limiting requests',
    advice: 'Try again later, or lower its concurrent requests in the model settings.',
  },
  overloaded: {
    problem: 'failed to answer',
    advice: 'Try again later, or add a fallback model to the role.',
  },
  context_overflow: {
    problem: 'says that the conversation is too long for the model',
    advice: "Set the model's real context window in the model settings, or choose a larger model.",
  },
  rejected: {
    problem: 'rejected the request',
    advice: 'Check the model, its reasoning effort and the base URL in the model settings.',
  },
};

const OUT_OF_CREDIT =
  /insufficient[_ ](balance|credits|funds)|credit balance is too low|billing_error|billing_hard_limit|arrearage|FreeTierOnly|key limit exceeded|specified API usage limits|credits are depleted|spend(ing)?[_ ](cap|limit)/i;
/** OpenAI's code for no credit; Qwen uses the same one for its limit of tokens a minute. */
const INSUFFICIENT_QUOTA = /insufficient_quota/;
const QWEN_TOKEN_LIMIT = /allocated quota|#token-limit/i;
/** Hardly any provider has a code for this, so it is known by each one's wording. */
const CONTEXT_OVERFLOW = [
  /context[_ ]length[_ ]exceeded|reduce the length of the messages/i, // OpenAI, Groq
  /maximum (context|prompt|model|allowed input) length/i, // OpenRouter, DeepSeek, vLLM, Mistral
  /(exceed(s|ed)?|(greater|longer) than) (the )?(\S{1,20} )?context (window|size|limit|length)/i, // llama.cpp, LM Studio
  /(prompt|input) (is )?too long|request_too_large/i, // Anthropic, Ollama
  /input token count.{0,40}exceeds/i, // Google
  /range of input length|exceeded model token limit/i, // Qwen, Kimi
];
/** Google refuses a key with status 400. */
const BAD_KEY = /API_KEY_INVALID|API key (not valid|expired)/i;
/** OpenRouter refuses flagged input with status 403. */
const FLAGGED = /moderation|flagged/i;

/** The statuses that errors inside a stream stand for, where they bring no number. */
const STREAM_STATUSES: [RegExp, number][] = [
  [/rate_limit|RESOURCE_EXHAUSTED/i, 429],
  [/authentication_error|permission_error|invalid_api_key/, 401],
  [/invalid_request_error|data_inspection_failed/, 400],
];

const reportSchema = z.object({
  message: z.string(),
  code: z.unknown().optional(),
  /** OpenRouter's own message is often just "Provider returned error". */
  metadata: z.object({ raw: z.string() }).optional().catch(undefined),
});
const errorBodySchema = z.union([
  z.object({ error: reportSchema }).transform(({ error }) => error),
  z.object({ error: z.string() }).transform(({ error }) => ({ message: error })),
  z.object({ detail: z.string() }).transform(({ detail }) => ({ message: detail })),
  reportSchema,
]);

export function responseFailure(provider: ConnectedProvider, response: ErrorResponse): ProviderFailure {
  const { body, headers = {} } = response;
  const { message, code, metadata } = readReport(body);
  const status = response.status ?? streamStatus(code, body);
  const words = [message, metadata?.raw].filter(Boolean).join(': ');
  const detail = response.status ? `HTTP ${status}${words && `: ${words}`}` : words;
  if (status < 400)
    return notAModelApi(provider, headers.location ? `it redirects to ${headers.location}` : detail);

  const fault = classify(status, body);
  return new ProviderFailure(provider, {
    fault,
    ...EXPLANATIONS[fault],
    detail,
    transient: fault === 'rate_limited' || fault === 'overloaded',
    retryAfterMs: retryAfterMs(headers, body),
  });
}

function classify(status: number, body: string): ResponseFault {
  if (status === 402 || OUT_OF_CREDIT.test(body)) return 'out_of_credit';
  if (INSUFFICIENT_QUOTA.test(body) && !QWEN_TOKEN_LIMIT.test(body)) return 'out_of_credit';
  if (status === 429) return 'rate_limited';
  if (status === 413 || CONTEXT_OVERFLOW.some((wording) => wording.test(body))) return 'context_overflow';
  if (status === 401 || (status === 403 && !FLAGGED.test(body)) || BAD_KEY.test(body))
    return 'authentication';
  return status >= 500 || status === 408 || status === 409 ? 'overloaded' : 'rejected';
}

function readReport(body: string): z.infer<typeof reportSchema> {
  if (body.trimStart().startsWith('<')) return { message: 'a web page' };
  try {
    // Google's OpenAI-compatible API wraps its error in an array.
    return errorBodySchema.parse([JSON.parse(body)].flat()[0]);
  } catch {
    return { message: body };
  }
}

function streamStatus(code: unknown, body: string): number {
  const status = Number(code);
  if (status >= 400 && status < 600) return status;
  return STREAM_STATUSES.find(([pattern]) => pattern.test(body))?.[1] ?? 500;
}

function retryAfterMs(headers: ResponseHeaders, body: string): number | undefined {
  const header = String(headers['retry-after']);
  const googleSeconds = /"retryDelay":\s*"([\d.]+)s"/.exec(body)?.[1];
  const stated = [
    Number(headers['retry-after-ms']),
    Number(header) * 1000,
    Date.parse(header) - Date.now(),
    Number(googleSeconds) * 1000,
  ].find(Number.isFinite);
  return stated === undefined ? undefined : Math.max(0, stated);
}
