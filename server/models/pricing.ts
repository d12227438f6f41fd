import type { ModelMessage, ModelRequest } from '@/server/protocol/conversation';
import type { Prices } from '@/server/protocol/model-settings';
import type { Usage } from '@/server/protocol/usage';
import type { Tokens, WireReply } from './wire';

export const TOKENS_PER_PRICE = 1_000_000;
const CHARACTERS_PER_TOKEN = 4;

export function usageOf(request: ModelRequest, reply: WireReply, prices: Prices | undefined): Usage {
  const tokens = reply.tokens ?? estimateTokens(request, reply);
  const cost = reply.cost ?? (prices && costOf(tokens, prices));
  return { ...tokens, cost: cost ?? 0, unpricedCalls: cost === undefined ? 1 : 0 };
}

function costOf({ input, output, cacheRead, cacheWrite }: Tokens, prices: Prices): number {
  const total =
    Math.max(0, input - cacheRead - cacheWrite) * prices.input +
    cacheRead * (prices.cacheRead ?? prices.input) +
    cacheWrite * (prices.cacheWrite ?? prices.input) +
    output * prices.output;
  return total / TOKENS_PER_PRICE;
}

/** Budgets and compaction go by tokens, so a server that counts none must not seem to use none. */
function estimateTokens({ system, tools, messages }: ModelRequest, reply: WireReply): Tokens {
  const history = messages.reduce((sum, message) => sum + lengthOf(message), 0);
  const written = lengthOf({ role: 'assistant', ...reply }) + (reply.reasoning?.length ?? 0);
  return {
    input: Math.ceil((system.length + JSON.stringify(tools).length + history) / CHARACTERS_PER_TOKEN),
    output: Math.ceil(written / CHARACTERS_PER_TOKEN),
    cacheRead: 0,
    cacheWrite: 0,
  };
}

function lengthOf(message: ModelMessage): number {
  const calls = message.role === 'assistant' ? message.calls : [];
  return calls.reduce((sum, call) => sum + call.name.length + call.arguments.length, message.text.length);
}
