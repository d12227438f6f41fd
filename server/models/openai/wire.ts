import { createParser } from 'eventsource-parser';
import type { ModelMessage } from '@/server/protocol/conversation';
import { responseFailure } from '../error-response';
import { BUFFER_CHARACTERS, exchange, overfull } from '../exchange';
import { brokenOff, notAModelApi, ProviderFailure } from '../failure';
import type { Target } from '../targets';
import { type Attempt, isJsonObject, type Wire, type WireReply } from '../wire';
import type { Chunk } from './chunk';
import { ReplyBuilder } from './reply';
import { encodeRequest } from './request';

/** How the chat templates of Gemma and Mistral refuse a user message that follows no reply. */
const MUST_ALTERNATE = /roles must alternate|role 'user' after role 'tool'|successive user/i;
/** The threads, known by their first message, whose model has refused in that way. */
const alternating = new WeakSet<ModelMessage>();

export const openAiWire: Wire = async (target, request, attempt) => {
  const [opening] = request.messages;
  const alternate = opening !== undefined && alternating.has(opening);
  try {
    return await complete(target, encodeRequest(target, request, alternate), attempt);
  } catch (error) {
    const mustAlternate = error instanceof ProviderFailure && MUST_ALTERNATE.test(error.message);
    if (!mustAlternate || alternate || !opening) throw error;
    alternating.add(opening);
    return openAiWire(target, request, attempt);
  }
};

async function complete(target: Target, body: Buffer, attempt: Attempt): Promise<WireReply> {
  const { provider } = target;
  const reply = new ReplyBuilder(target, attempt);
  /** The text so far, until an event shows it to be a stream. Content types are too often wrong to go by. */
  let plainBody: string | undefined = '';
  let done = false;

  function addChunk(json: string): void {
    try {
      reply.add(JSON.parse(json) as Chunk);
    } catch (error) {
      throw error instanceof ProviderFailure
        ? error
        : brokenOff(provider, `it sent a malformed chunk: ${json}`);
    }
  }

  const parser = createParser({
    maxBufferSize: BUFFER_CHARACTERS,
    onEvent({ event, data }) {
      plainBody = undefined;
      if (event === 'error') throw responseFailure(provider, { body: data });
      if (data.startsWith('[DONE]')) done = true;
      else if (data && event !== 'ping' && !done) addChunk(data);
    },
    onError({ type, field, value = '' }) {
      if (type === 'max-buffer-size-exceeded') throw overfull(provider);
      // Older versions of llama.cpp report errors in a field of their own.
      if (field === 'error') throw responseFailure(provider, { body: value });
    },
  });

  await exchange(provider, attempt, {
    path: '/chat/completions',
    body,
    onText(text) {
      parser.feed(text);
      reply.announce();
      if (plainBody === undefined) return done;
      plainBody += text;
      if (plainBody.length > BUFFER_CHARACTERS) throw overfull(provider);
      return false;
    },
  });
  // The last event may lack the blank line that ends it.
  if (!reply.isFinished) parser.feed('\n\n');

  if (plainBody !== undefined && /^[^:\s]/m.test(plainBody)) {
    if (!isJsonObject(plainBody)) throw responseFailure(provider, { status: 200, body: plainBody });
    addChunk(plainBody.trim());
    if (!reply.isFinished) throw notAModelApi(provider, 'its answer is not a chat completion');
  }
  return reply.finish();
}
