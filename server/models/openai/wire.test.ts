import { once } from 'node:events';
import { describe, expect, it } from 'vitest';
import {
  answering,
  delta,
  events,
  openStream,
  providerAt,
  saying,
  scripted,
  streaming,
  teamServedBy,
  teamWith,
} from '../testing/fixture';

const fragment = (index, id, name, text) =>
  delta({ tool_calls: [{ index, id, function: { name, arguments: text } }] });
const call = (id, name, text) => ({ id, name, arguments: text });
const A = '{"path":"a"}';
const B = '{"path":"b"}';

describe('a streamed reply', () => {
  it('brings its text, reasoning, calls and usage', async () => {
    const calls = [{ name: 'Read', input: { path: 'a' } }];
    const server = await scripted(() => ({ text: 'On it.', reasoning: 'Hm.', calls, promptTokens: 70 }));
    const team = teamWith([providerAt(server)]);
    expect(await team.ask()).toEqual({
      model: 'small',
      text: 'On it.',
      reasoning: 'Hm.',
      replay: { providerId: 'acme', data: { reasoningField: 'reasoning_content' } },
      calls: [call('call_0', 'Read', A)],
      stop: 'complete',
      usage: { input: 70, output: 11, cacheRead: 0, cacheWrite: 0, cost: 0, unpricedCalls: 1 },
    });
  });

  it('is announced once a kind for each network read', async () => {
    const team = await teamServedBy(
      streaming(
        delta({ reasoning: 'a' }),
        delta({ reasoning: 'b' }),
        delta({ content: 'c' }),
        delta({ content: 'd' }, 'stop'),
      ),
    );
    await team.ask();
    expect(team.deltas).toEqual([
      ['reasoning', 'ab'],
      ['text', 'cd'],
    ]);
  });

  it('is announced once for a network read of many HTTP chunks', async () => {
    const team = await teamServedBy((response) => {
      openStream(response).socket.cork();
      for (const content of 'abc') response.write(events(delta({ content })));
      response.end(events(delta({}, 'stop')));
    });
    await team.ask();
    expect(team.deltas).toEqual([['text', 'abc']]);
  });

  it('survives a byte-order mark, CRLF, cut characters and a last event that is not closed', async () => {
    const text = `\uFEFF${events(delta({ content: 'héllo 🌳' }), delta({}, 'stop'))}`
      .trimEnd()
      .replaceAll('\n', '\r\n');
    const team = await teamServedBy((response) => {
      openStream(response);
      for (const byte of Buffer.from(text)) response.write(Buffer.of(byte));
      response.end();
    });
    expect((await team.ask()).text).toBe('héllo 🌳');
  });

  it('is complete at [DONE], though the server leaves the response open', async () => {
    const team = await teamServedBy((response) =>
      openStream(response).write(events(delta({ content: 'Hi' }, 'stop'), '[DONE]')),
    );
    expect((await team.ask()).text).toBe('Hi');
    await once(team.requests[0].socket, 'close');
  });

  it.each([
    ['length', delta({ content: 'So' }, 'length')],
    ['refusal', delta({}, 'content_filter')],
    ['refusal', delta({ refusal: 'No.' }, 'stop')],
  ])('stops with %s', async (stop, chunk) => {
    const team = await teamServedBy(streaming(chunk));
    expect((await team.ask()).stop).toBe(stop);
  });

  it('leaves its connection for the next request', async () => {
    const team = await teamServedBy(saying('Hi'));
    for (let round = 0; round < 10; round++) await team.ask();
    expect(new Set(team.requests.map(({ socket }) => socket)).size).toBeLessThanOrEqual(2);
  });
});

describe('streamed calls', () => {
  it.each([
    [
      'interleave',
      [fragment(0, 'x', 'Read', '{"path"'), fragment(1, 'y', 'Read', B), fragment(0, null, null, ':"a"}')],
      [call('x', 'Read', A), call('y', 'Read', B)],
    ],
    [
      'all carry index 0',
      [
        fragment(0, 'x', 'Read', '{"path"'),
        fragment(0, '', '', ':"a"}'),
        fragment(0, 'y', 'Read', '{"path"'),
        fragment(0, '', '', ':"b"}'),
      ],
      [call('x', 'Read', A), call('y', 'Read', B)],
    ],
    [
      'interleave at index 0',
      [fragment(0, 'x', 'Read', '{"path"'), fragment(0, 'y', 'Read', B), fragment(0, 'x', '', ':"a"}')],
      [call('x', 'Read', A), call('y', 'Read', B)],
    ],
    [
      'have no index',
      [fragment(null, 'x', 'Read', ''), fragment(null, null, null, A), fragment(null, 'y', 'Read', B)],
      [call('x', 'Read', A), call('y', 'Read', B)],
    ],
    [
      'have empty ids',
      [fragment(0, '', 'Read', A), fragment(1, '', 'Read', B)],
      [call('', 'Read', A), call('', 'Read', B)],
    ],
    [
      'share an index and have empty ids',
      [fragment(0, '', 'Read', A), fragment(0, '', 'Read', ''), fragment(0, '', '', B)],
      [call('', 'Read', A), call('', 'Read', B)],
    ],
    [
      'share an index and an id',
      [fragment(0, 'x', 'Read', A), fragment(0, 'x', 'Read', B)],
      [call('x', 'Read', A), call('x', 'Read', B)],
    ],
    [
      'repeat their id and name in every fragment',
      [fragment(0, 'x', 'Read', '{"path":'), fragment(0, 'x', 'Read', '{}}'), fragment(0, 'x', 'Read', '')],
      [call('x', 'Read', '{"path":{}}')],
    ],
    [
      'get a new id with every fragment',
      [fragment(0, 'x', 'Read', '{"path"'), fragment(0, 'y', '', ':"a"}')],
      [call('x', 'Read', A)],
    ],
    [
      'get their id after their name',
      [fragment(0, '', 'Read', ''), fragment(0, 'x', 'Read', A)],
      [call('x', 'Read', A)],
    ],
    [
      'have empty arguments',
      [fragment(0, 'x', 'list_agents', ''), fragment(0, 'y', 'list_agents', null)],
      [call('x', 'list_agents', '{}'), call('y', 'list_agents', '{}')],
    ],
    ['bring their arguments as an object', [fragment(0, 'x', 'Read', { path: 'a' })], [call('x', 'Read', A)]],
    [
      'have broken arguments, which stay as written',
      [fragment(0, 'x', 'Read', '{"path":')],
      [call('x', 'Read', '{"path":')],
    ],
  ])('are told apart, whatever the finish reason, when they %s', async (_case, fragments, calls) => {
    const team = await teamServedBy(streaming(...fragments, delta({}, 'stop')));
    expect(await team.ask()).toMatchObject({ calls, stop: 'complete' });
  });
});

describe('a stream that goes wrong', () => {
  it.each([
    ['ends with no finish reason', streaming(fragment(0, 'x', 'Bash', '{}'), '[DONE]'), 'unreachable'],
    ['is empty', streaming(), 'unreachable'],
    ['holds only comments', answering(200, ': wait\n\n'), 'unreachable'],
    ['ends inside its first event', answering(200, 'data: {"choi'), 'unreachable'],
    [
      'is cut',
      (response) => openStream(response).write(events(delta({ content: 'So' })), () => response.destroy()),
      'unreachable',
    ],
    ['holds a malformed chunk', streaming('{"choices":', delta({}, 'stop')), 'unreachable'],
    ['holds a chunk of the wrong shape', streaming(delta({ tool_calls: 7 }, 'stop')), 'unreachable'],
    ['is given up by the server', streaming(delta({ content: 'So' }, 'error')), 'unreachable'],
    [
      'holds an error',
      streaming(delta({ content: 'So' }), { error: { code: 502, message: 'Upstream died' } }),
      'overloaded',
    ],
    [
      'holds an error in its choice',
      streaming({ choices: [{ error: { code: 429, message: 'Slow down' } }] }),
      'rate_limited',
    ],
    ['holds an error event', answering(200, 'event: error\ndata: {"message":"Oops"}\n\n'), 'overloaded'],
    ['holds an error field', answering(200, 'error: {"code":500,"message":"Oops"}\n\n'), 'overloaded'],
  ])('is void and tried again when it %s', async (_case, first, fault) => {
    const team = await teamServedBy((response, count) => (count === 1 ? first : saying('Whole'))(response));
    expect(await team.ask()).toMatchObject({ text: 'Whole', calls: [] });
    expect(team.retries).toMatchObject([{ fault }]);
  });
});

describe('a server that does not stream', () => {
  it('is understood if it sends a completion', async () => {
    const toolCall = { id: '', function: { name: 'list_agents', arguments: '' } };
    const message = { content: 'Hi', tool_calls: [toolCall, toolCall] };
    const completion = { model: 'small-0613', choices: [{ message, finish_reason: 'tool_calls' }] };
    const team = await teamServedBy(answering(200, JSON.stringify(completion, null, 2)));
    const reply = await team.ask();
    expect(reply).toMatchObject({
      model: 'small-0613',
      text: 'Hi',
      calls: Array(2).fill(call('', 'list_agents', '{}')),
    });
    expect(team.deltas).toEqual([['text', 'Hi']]);
  });

  it.each([
    ['a web page', answering(200, '<!doctype html><title>Chat</title>'), /a web page.*base URL/],
    ['other JSON', answering(200, { status: 'ok' }), /not a chat completion.*base URL/],
    ['a redirect', answering(308, '', { location: '/v2' }), /redirects to \/v2.*base URL/],
  ])('is reported at once if it sends %s', async (_case, answer, message) => {
    const team = await teamServedBy(answer);
    await expect(team.ask()).rejects.toMatchObject({
      fault: 'rejected',
      message: expect.stringMatching(message),
    });
    expect(team.requests).toHaveLength(1);
  });
});

describe('usage', () => {
  const prices = { input: 2, output: 10, cacheRead: 0.5 };
  const counted = { prompt_tokens: 1000, completion_tokens: 100 };

  it.each([
    ['cached tokens', { prompt_tokens_details: { cached_tokens: 800 } }, { cacheRead: 800, cost: 0.0018 }],
    ["DeepSeek's cached tokens", { prompt_cache_hit_tokens: 800 }, { cacheRead: 800, cost: 0.0018 }],
    ['reasoning that only the total counts', { total_tokens: 1300 }, { output: 300, cost: 0.005 }],
    [
      'the reported cost',
      { cost: 0.25, prompt_tokens_details: { cache_write_tokens: 900 } },
      { cacheWrite: 900, cost: 0.25 },
    ],
    [
      'the upstream cost of an own key',
      { cost: 0.25, is_byok: true, cost_details: { upstream_inference_cost: 5 } },
      { cost: 5.25 },
    ],
    ['no nonsense', { completion_tokens: 'many', prompt_cache_hit_tokens: -1 }, { output: 0, cost: 0.002 }],
  ])('takes in %s', async (_case, fields, expected) => {
    const answer = streaming(delta({}, 'stop'), { choices: [], usage: { ...counted, ...fields } });
    const team = await teamServedBy(answer, { models: [{ id: 'small', prices }] });
    expect((await team.ask()).usage).toEqual({
      input: 1000,
      output: 100,
      cacheRead: 0,
      cacheWrite: 0,
      unpricedCalls: 0,
      ...expected,
    });
  });

  it('is estimated where the server counts nothing', async () => {
    const team = await teamServedBy(saying('x'.repeat(400)));
    expect((await team.ask({ system: 'y'.repeat(3993) })).usage).toMatchObject({ input: 1000, output: 100 });
  });
});
