import { createParser } from 'eventsource-parser';
import { Draft } from '../draft';
import { responseFailure } from '../error-response';
import { BUFFER_CHARACTERS, exchange, overfull } from '../exchange';
import { brokenOff, notAModelApi, ProviderFailure } from '../failure';
import { isJsonObject, type Wire } from '../wire';
import type { Chunk } from './chunk';
import { ReplyBuilder } from './reply';
import { encodeRequest } from './request';

export const openAiWire: Wire = async (target, request, attempt) => {
  const { provider } = target;
  const draft = new Draft(attempt);
  const reply = new ReplyBuilder(target, draft);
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
    body: encodeRequest(target, request),
    onText(text) {
      parser.feed(text);
      draft.announce();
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
};
