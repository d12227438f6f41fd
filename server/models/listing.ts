import { z } from 'zod';
import { type ProviderModel, pricesSchema, providerModelSchema } from '@/server/protocol/model-settings';
import { BUFFER_CHARACTERS, exchange, overfull } from './exchange';
import { notAModelApi } from './failure';
import { TOKENS_PER_PRICE } from './pricing';
import type { ConnectedProvider } from './targets';
import type { Attempt } from './wire';

/** Servers put anything in the fields that they don't support, and that must not hide the model. */
const lenient = <T>(schema: z.ZodType<T>) => schema.optional().catch(undefined);
const tokens = lenient(z.int().min(1));
const perToken = z
  .string()
  .transform((dollars) => Number((Number(dollars) * TOKENS_PER_PRICE).toPrecision(12)));

/** OpenRouter gives a price of -1 to routers whose price varies, which `pricesSchema` turns away. */
const openRouterPrices = z
  .object({
    prompt: perToken,
    completion: perToken,
    input_cache_read: lenient(perToken),
    input_cache_write: lenient(perToken),
  })
  .transform(
    (pricing): z.input<typeof pricesSchema> => ({
      input: pricing.prompt,
      output: pricing.completion,
      cacheRead: pricing.input_cache_read,
      cacheWrite: pricing.input_cache_write,
    }),
  )
  .pipe(pricesSchema);

const openAiModel = z
  .object({
    id: z.string(),
    context_length: tokens, // OpenRouter
    context_window: tokens, // Groq
    max_model_len: tokens, // vLLM
    // llama.cpp. Its `n_ctx_train` is what the model could take, often far more than the server was given.
    meta: lenient(z.object({ n_ctx: tokens })),
    pricing: lenient(openRouterPrices),
  })
  .transform((model) => ({
    id: model.id,
    contextWindow: model.context_length ?? model.context_window ?? model.max_model_len ?? model.meta?.n_ctx,
    prices: model.pricing,
  }));

const anthropicModel = z
  .object({ id: z.string(), max_input_tokens: tokens, max_tokens: tokens })
  .transform((model) => ({
    id: model.id,
    contextWindow: model.max_input_tokens,
    maxOutputTokens: model.max_tokens,
  }));

const googleModel = z.object({
  name: z.string(),
  inputTokenLimit: tokens,
  outputTokenLimit: tokens,
  supportedGenerationMethods: z.array(z.string()).default([]),
});

/** A thousand is the largest page that Anthropic and Google give, and many times what either lists. */
const LISTINGS: Record<ConnectedProvider['kind'], { path: string; schema: z.ZodType<ProviderModel[]> }> = {
  'openai-compatible': {
    path: '/models',
    // Ollama lists null until a model has been pulled.
    schema: z.object({ data: z.array(openAiModel).nullable() }).transform(({ data }) => data ?? []),
  },
  anthropic: {
    path: '/models?limit=1000',
    schema: z.object({ data: z.array(anthropicModel) }).transform(({ data }) => data),
  },
  google: {
    path: '/models?pageSize=1000',
    schema: z.object({ models: z.array(googleModel) }).transform(({ models }) =>
      models
        .filter((model) => model.supportedGenerationMethods.includes('generateContent'))
        .map((model) => ({
          id: model.name.replace(/^models\//, ''),
          contextWindow: model.inputTokenLimit,
          maxOutputTokens: model.outputTokenLimit,
        })),
    ),
  },
};

/** The provider's models, each once and fit to be stored in its settings. */
export async function fetchModels(
  provider: ConnectedProvider,
  attempt: Pick<Attempt, 'dispatcher' | 'signal'>,
): Promise<ProviderModel[]> {
  const { path, schema } = LISTINGS[provider.kind];
  let body = '';
  await exchange(provider, attempt, {
    path,
    onText(text) {
      body += text;
      if (body.length > BUFFER_CHARACTERS) throw overfull(provider);
      return false;
    },
  });
  try {
    const models = schema
      .parse(JSON.parse(body))
      .flatMap((model) => providerModelSchema.safeParse(model).data ?? []);
    return [...new Map(models.map((model) => [model.id, model])).values()];
  } catch {
    throw notAModelApi(provider, 'its answer is not a list of models');
  }
}
