import { expect, it } from 'vitest';
import { responseFailure } from './error-response';
import { API_KEY } from './testing/fixture';

const provider = { name: 'Acme', baseUrl: 'http://127.0.0.1/v1', apiKey: API_KEY };
const failure = (status, error, headers) =>
  responseFailure(provider, { status, headers, body: JSON.stringify({ error }) });

it.each([
  ['authentication', 401, { code: 'invalid_api_key', message: 'Incorrect API key provided' }],
  ['authentication', 400, { message: 'API key not valid. Please pass a valid API key.' }],
  ['out_of_credit', 429, { code: 'insufficient_quota', message: 'You exceeded your current quota' }],
  ['out_of_credit', 402, { message: 'Insufficient Balance' }],
  ['out_of_credit', 400, { code: 'Arrearage', message: 'Access denied' }],
  ['out_of_credit', 403, { message: 'Key limit exceeded' }],
  ['rate_limited', 429, { code: 'insufficient_quota', message: 'Allocated quota exceeded' }],
  ['rate_limited', 429, { status: 'RESOURCE_EXHAUSTED', message: 'You exceeded your current quota' }],
  ['context_overflow', 400, { code: 'context_length_exceeded', message: 'Too long' }],
  ['context_overflow', 400, { message: "This model's maximum context length is 8192 tokens." }],
  ['context_overflow', 500, { message: 'the request exceeds the available context size' }],
  ['context_overflow', 400, { message: 'input length and `max_tokens` exceed context limit' }],
  ['context_overflow', 400, { message: 'The input token count (1200000) exceeds the maximum' }],
  ['context_overflow', 400, { message: 'Range of input length should be [1, 30720]' }],
  ['context_overflow', 400, { message: 'Provider returned error', metadata: { raw: 'prompt is too long' } }],
  ['overloaded', 408, { message: 'Timed out' }],
  ['overloaded', 529, { message: 'Overloaded' }],
  ['rejected', 403, { message: 'This model requires moderation, and the input was flagged' }],
  ['rejected', 404, 'model "small" not found'],
])('reads %s from %i %j', (fault, status, error) => {
  expect(failure(status, error).fault).toBe(fault);
});

it('names the provider, its words and the remedy, but never the key', () => {
  expect(failure(401, { message: `Incorrect key:\n${API_KEY}.` }).message).toBe(
    'Acme refused the API key (HTTP 401: Incorrect key: [key]). In the model settings, enter a valid key that may use this model.',
  );
  expect(failure(401, { message: `${'x'.repeat(380)}${API_KEY}` }).message).not.toContain(
    API_KEY.slice(0, 5),
  );
});

it('quotes neither a web page nor a flood', () => {
  expect(responseFailure(provider, { status: 502, body: '<html>Bad gateway</html>' }).message).toContain(
    'HTTP 502: a web page',
  );
  expect(failure(500, { message: 'x'.repeat(60_000) }).message.length).toBeLessThan(600);
});

it.each([
  [{ 'retry-after': '7' }, 7000],
  [{ 'retry-after': '7', 'retry-after-ms': '6500' }, 6500],
  [{ 'retry-after': 'Wed, 21 Oct 2015 07:28:00 GMT' }, 0],
  [{ 'retry-after': 'soon' }, undefined],
  [{}, undefined],
])('reads the wait from %j', (headers, waitMs) => {
  expect(failure(429, { message: 'Slow down' }, headers).retryAfterMs).toBe(waitMs);
});
