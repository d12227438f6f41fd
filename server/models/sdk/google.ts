import { createGoogleGenerativeAI, type GoogleLanguageModelOptions } from '@ai-sdk/google';
import type { Target } from '../targets';
import { THINKING_TOKENS, type Wire } from '../wire';
import { connectionSettings } from './connection';
import { toPrompt } from './prompt';
import { streamReply } from './stream';

const NEVER_THINKS = /gemini-(1\.|2\.0)|gemma/;
const THINKS_ON_A_BUDGET = /gemini-2\.5/;
/** Gemini 2.5 Pro refuses to think less than this. */
const SMALLEST_PRO_BUDGET = 128;

export const googleWire: Wire = (target, request, attempt) => {
  const { provider, model } = target;
  const google = createGoogleGenerativeAI(connectionSettings(provider, attempt));
  const options = {
    prompt: toPrompt(request, provider.id),
    tools: request.tools,
    maxOutputTokens: model.maxOutputTokens,
    providerOptions: { google: { thinkingConfig: thinkingConfig(target) } },
  };
  return streamReply(google(model.id), options, target, attempt);
};

/** Thoughts are always asked for: without them, a model that thinks for long would seem to have stalled. */
function thinkingConfig({ model, effort }: Target): GoogleLanguageModelOptions['thinkingConfig'] {
  if (NEVER_THINKS.test(model.id)) return undefined;
  if (!effort) return { includeThoughts: true };
  // Later models cannot stop thinking, and `low` is the least that all of them take.
  if (!THINKS_ON_A_BUDGET.test(model.id))
    return { includeThoughts: true, thinkingLevel: effort === 'none' ? 'low' : effort };
  if (effort === 'none') return { thinkingBudget: model.id.includes('-pro') ? SMALLEST_PRO_BUDGET : 0 };
  return { includeThoughts: true, thinkingBudget: THINKING_TOKENS[effort] };
}
