import { describe, expect, it } from 'vitest';
import {
  API_KEY,
  answering,
  assistant,
  READ_TOOL,
  streaming,
  teamServedBy,
  toolResult,
  user,
} from '../testing/fixture';

const gemini = (id = 'gemini-3-flash-preview') => ({ kind: 'google', models: [{ id }] });
const usageMetadata = {
  promptTokenCount: 1000,
  cachedContentTokenCount: 800,
  candidatesTokenCount: 20,
  thoughtsTokenCount: 30,
};
const parts = (list, finishReason) => ({
  candidates: [{ content: { role: 'model', parts: list }, finishReason }],
  usageMetadata,
});
const error = (code, status, message, details) => ({ error: { code, status, message, details } });
const OK = streaming(parts([{ text: 'OK' }], 'STOP'));
const CALLING = streaming(
  parts([{ text: 'Hm.', thought: true }]),
  parts([{ text: 'On it.' }]),
  parts(
    [
      { functionCall: { name: 'Read', args: { file_path: 'a' } }, thoughtSignature: 'c2ln' },
      { functionCall: { name: 'Read' } },
    ],
    'STOP',
  ),
);

describe('Google', () => {
  it('streams reasoning, text and calls, and counts thoughts as output', async () => {
    const team = await teamServedBy(CALLING, gemini());
    expect(await team.ask({ tools: [READ_TOOL] })).toMatchObject({
      text: 'On it.',
      reasoning: 'Hm.',
      calls: [
        { name: 'Read', arguments: '{"file_path":"a"}' },
        { name: 'Read', arguments: '{}' },
      ],
      stop: 'complete',
      usage: { input: 1000, output: 50, cacheRead: 800, cacheWrite: 0, unpricedCalls: 1 },
    });
    expect(team.requests).toMatchObject([
      {
        url: '/v1/models/gemini-3-flash-preview:streamGenerateContent?alt=sse',
        headers: { 'x-goog-api-key': API_KEY },
        body: {
          systemInstruction: { parts: [{ text: 'Be brief.' }] },
          tools: [{ functionDeclarations: [{ name: 'Read' }] }],
        },
      },
    ]);
  });

  it('gets its signatures back, and the results of parallel calls in one message', async () => {
    const team = await teamServedBy(CALLING, gemini());
    const reply = JSON.parse(JSON.stringify(await team.ask()));
    const results = reply.calls.map(({ id }) => toolResult(id, 'Text'));
    await team.ask({ messages: [user('Hello'), assistant(reply), ...results, assistant({}), user('More')] });
    expect(team.requests[1].body.contents).toMatchObject([
      { role: 'user' },
      {
        role: 'model',
        parts: [
          { text: 'Hm.', thought: true },
          { text: 'On it.' },
          { functionCall: { args: { file_path: 'a' } }, thoughtSignature: 'c2ln' },
          { functionCall: { args: {} } },
        ],
      },
      {
        role: 'user',
        parts: Array(2).fill({ functionResponse: { name: 'Read', response: { content: 'Text' } } }),
      },
      { role: 'model', parts: [{ text: '(no reply)' }] },
      { role: 'user' },
    ]);
  });

  it.each([
    ['gemini-2.0-flash', 'high', undefined],
    ['gemini-2.5-flash', 'none', { thinkingBudget: 0 }],
    ['gemini-2.5-pro', 'none', { thinkingBudget: 128 }],
    ['gemini-2.5-pro', 'low', { includeThoughts: true, thinkingBudget: 2048 }],
    ['gemini-3-pro-preview', 'high', { includeThoughts: true, thinkingLevel: 'high' }],
  ])('asks %s for effort %s in its own way', async (id, effort, config) => {
    const team = await teamServedBy(OK, gemini(id), { effort });
    await team.ask();
    expect(team.requests[0].body.generationConfig.thinkingConfig).toEqual(config);
  });

  it('reads a blocked prompt as a refusal', async () => {
    const team = await teamServedBy(streaming({ promptFeedback: { blockReason: 'SAFETY' } }), gemini());
    expect((await team.ask()).stop).toBe('refusal');
  });

  it.each([
    ['a stream with no finish reason', streaming(parts([{ text: 'So' }])), 'unreachable'],
    ['a malformed call', streaming(parts([], 'MALFORMED_FUNCTION_CALL')), 'unreachable'],
    [
      'an error in the stream',
      streaming(parts([{ text: 'So' }]), error(503, 'UNAVAILABLE', 'Overloaded')),
      'overloaded',
    ],
  ])('is asked again after %s', async (_case, first, fault) => {
    const team = await teamServedBy((response, count) => (count === 1 ? first : OK)(response), gemini());
    expect((await team.ask()).text).toBe('OK');
    expect(team.retries).toMatchObject([{ fault }]);
  });

  it('is left alone for as long as the body of its rate limit asks', async () => {
    const limited = answering(
      429,
      error(429, 'RESOURCE_EXHAUSTED', 'You exceeded your current quota', [{ retryDelay: '0.05s' }]),
    );
    const team = await teamServedBy((response, count) => (count === 1 ? limited : OK)(response), gemini());
    await team.ask();
    expect(team.retries).toEqual([{ fault: 'rate_limited', delayMs: 51 }]);
  });
});
