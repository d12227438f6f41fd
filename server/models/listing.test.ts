import { expect, it } from 'vitest';
import { API_KEY, answering, gatewayWith, providerAt, serve } from './testing/fixture';

async function list(body, fields) {
  const server = await serve(answering(200, body));
  return { models: await gatewayWith().listModels(providerAt(server, fields)), request: server.requests[0] };
}

it('lists each model once, with the window and prices that the server gives', async () => {
  const pricing = { prompt: '0.000003', completion: '0.000015', input_cache_read: '0.0000003' };
  const { models } = await list({
    data: [
      { id: 'router/priced', context_length: 200_000, pricing },
      { id: 'router/auto', context_length: null, pricing: { prompt: '-1', completion: '-1' } },
      { id: 'vllm', max_model_len: 32_768 },
      { id: 'llama.cpp', meta: { n_ctx: 8192, n_ctx_train: 131_072 } },
      { id: 'plain' },
      { id: 'plain' },
      { id: '' },
    ],
  });
  expect(models).toEqual([
    { id: 'router/priced', contextWindow: 200_000, prices: { input: 3, output: 15, cacheRead: 0.3 } },
    { id: 'router/auto' },
    { id: 'vllm', contextWindow: 32_768 },
    { id: 'llama.cpp', contextWindow: 8192 },
    { id: 'plain' },
  ]);
});

it('lists nothing for an Ollama with no models', async () => {
  expect((await list({ object: 'list', data: null })).models).toEqual([]);
});

it("lists Anthropic's models", async () => {
  const data = [{ id: 'claude-opus-4-6', max_input_tokens: 1_000_000, max_tokens: 128_000 }];
  expect(await list({ data }, { kind: 'anthropic' })).toMatchObject({
    models: [{ id: 'claude-opus-4-6', contextWindow: 1_000_000, maxOutputTokens: 128_000 }],
    request: {
      url: '/v1/models?limit=1000',
      headers: { 'x-api-key': API_KEY, 'anthropic-version': '2023-06-01' },
    },
  });
});

it("lists those of Google's models that can chat", async () => {
  const models = [
    {
      name: 'models/gemini-2.5-pro',
      inputTokenLimit: 1_048_576,
      supportedGenerationMethods: ['generateContent'],
    },
    { name: 'models/gemini-embedding-001', supportedGenerationMethods: ['embedContent'] },
  ];
  expect(await list({ models }, { kind: 'google' })).toMatchObject({
    models: [{ id: 'gemini-2.5-pro', contextWindow: 1_048_576 }],
    request: { url: '/v1/models?pageSize=1000', headers: { 'x-goog-api-key': API_KEY } },
  });
});

it('points to the base URL when the answer is no list', async () => {
  await expect(list('<html></html>')).rejects.toThrow(/not a list of models.*base URL/);
});
