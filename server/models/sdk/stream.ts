import {
  APICallError,
  type LanguageModelV3,
  type LanguageModelV3CallOptions,
  type LanguageModelV3FinishReason,
  type LanguageModelV3StreamPart,
  type LanguageModelV3Usage,
  type SharedV3ProviderMetadata,
} from '@ai-sdk/provider';
import type { ModelCall, ModelReply, ToolDeclaration } from '@/server/protocol/conversation';
import { Draft } from '../draft';
import { responseFailure } from '../error-response';
import { brokenOff, ProviderFailure } from '../failure';
import type { ConnectedProvider, Target } from '../targets';
import type { Attempt, Tokens, WireReply } from '../wire';
import type { Block } from './prompt';

export interface SdkRequest
  extends Pick<LanguageModelV3CallOptions, 'prompt' | 'maxOutputTokens' | 'providerOptions'> {
  tools: readonly ToolDeclaration[];
}

/** Any other reason, or none, means that the reply is not whole. */
const STOPS: Partial<Record<LanguageModelV3FinishReason['unified'], ModelReply['stop']>> = {
  stop: 'complete',
  'tool-calls': 'complete',
  length: 'length',
  'content-filter': 'refusal',
};

export async function streamReply(
  model: LanguageModelV3,
  { tools, ...options }: SdkRequest,
  target: Target,
  attempt: Attempt,
): Promise<WireReply> {
  const draft = new Draft(attempt);
  const reply = new SdkReplyBuilder(target, draft);
  const ended = new AbortController();
  let announcement: NodeJS.Immediate | undefined;
  try {
    const { stream } = await model.doStream({
      ...options,
      tools: tools.map(({ name, description, parameters }) => ({
        type: 'function',
        name,
        description,
        inputSchema: parameters,
      })),
      abortSignal: AbortSignal.any([attempt.signal, ended.signal]),
    });
    const reader = stream.getReader();
    for (let next = await reader.read(); !next.done; next = await reader.read()) {
      reply.add(next.value);
      // The parts of one network read all arrive before the event loop turns.
      announcement ??= setImmediate(() => {
        announcement = undefined;
        draft.announce();
      });
    }
  } catch (error) {
    ended.abort();
    throw streamFailure(target.provider, error);
  } finally {
    clearImmediate(announcement);
  }
  draft.announce();
  return reply.finish();
}

/** Folds the parts of one stream into its reply. */
class SdkReplyBuilder {
  private readonly blocks = new Map<string, Block>();
  private readonly calls: ModelCall[] = [];
  private model: string | undefined;
  private ending: { finishReason: LanguageModelV3FinishReason; usage: LanguageModelV3Usage } | undefined;

  constructor(
    private readonly target: Target,
    private readonly draft: Draft,
  ) {}

  add(part: LanguageModelV3StreamPart): void {
    switch (part.type) {
      case 'text-delta':
        this.write('text', part.id, part.delta, part.providerMetadata);
        break;
      case 'reasoning-start':
        this.write('reasoning', part.id, '', part.providerMetadata);
        break;
      case 'reasoning-delta':
        this.write('reasoning', part.id, part.delta, part.providerMetadata);
        break;
      case 'tool-input-delta':
        this.draft.count(part.delta);
        break;
      case 'tool-call':
        this.calls.push({ id: part.toolCallId, name: part.toolName, arguments: part.input || '{}' });
        this.blocks.set(`call ${this.calls.length}`, {
          type: 'call',
          metadata: storable(part.providerMetadata),
        });
        break;
      case 'response-metadata':
        this.model ??= part.modelId;
        break;
      case 'finish':
        this.ending = part;
        break;
      case 'error':
        throw part.error;
    }
  }

  finish(): WireReply {
    const { provider, model } = this.target;
    const stop = this.ending && STOPS[this.ending.finishReason.unified];
    if (!this.ending || !stop)
      throw brokenOff(provider, `finish reason: ${this.ending?.finishReason.raw ?? 'none'}`);
    const blocks = [...this.blocks.values()];
    return {
      model: this.model ?? model.id,
      text: this.draft.written.text,
      reasoning: this.draft.written.reasoning || undefined,
      replay: blocks.some((block) => block.metadata)
        ? { providerId: provider.id, data: storable(blocks) }
        : undefined,
      calls: this.calls,
      stop,
      tokens: tokensOf(this.ending.usage),
    };
  }

  private write(
    type: 'text' | 'reasoning',
    id: string,
    text: string,
    metadata?: SharedV3ProviderMetadata,
  ): void {
    const key = `${type} ${id}`;
    const block = this.blocks.get(key) ?? (type === 'text' ? { type, length: 0 } : { type, text: '' });
    this.blocks.set(key, block);
    if (block.type === 'text') block.length += text.length;
    if (block.type === 'reasoning') block.text += text;
    if (metadata) block.metadata = storable(metadata);
    this.draft.write(type, text);
  }
}

/** Drops the undefined fields that the SDKs' JSON values may hold and ours may not. */
function storable<Stored>(value: object | undefined): Stored {
  return value && JSON.parse(JSON.stringify(value));
}

function tokensOf({ inputTokens, outputTokens }: LanguageModelV3Usage): Tokens | undefined {
  if (!inputTokens.total) return undefined;
  return {
    input: inputTokens.total,
    output: outputTokens.total ?? 0,
    cacheRead: inputTokens.cacheRead ?? 0,
    cacheWrite: inputTokens.cacheWrite ?? 0,
  };
}

/** HTTP errors never reach the SDKs, so what they report went wrong inside a stream. */
function streamFailure(provider: ConnectedProvider, error: unknown): ProviderFailure {
  if (error instanceof ProviderFailure) return error;
  if (!(error instanceof Error)) return responseFailure(provider, { body: JSON.stringify(error) });
  if (APICallError.isInstance(error) && error.responseBody) {
    return responseFailure(provider, { body: error.responseBody });
  }
  return error.cause instanceof Error
    ? streamFailure(provider, error.cause)
    : brokenOff(provider, error.message);
}
