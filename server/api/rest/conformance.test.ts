// One server, driven by the unmodified SDK. `conformance.test-d.ts` checks the answers' types.
import { ConflictError, NotFoundError, toFile } from '@anthropic-ai/sdk';
import { betaTool } from '@anthropic-ai/sdk/helpers/beta/json-schema';
import { expect, test } from 'vitest';
import { serveMcp } from '@/server/mcp/testing/http-server';
import { call } from '@/server/models/scripted/script';
import { sweepWebhooks } from '@/server/webhooks/dispatcher';
import { startReceiver } from '@/server/webhooks/testing/receiver';
import { all, isDone, message, ofType, startRest, TOOLSET, text, typesOf } from './testing/client';

const input_schema = { type: 'object', properties: { item: { type: 'string' } }, required: ['item'] };

test('the SDK runs a crew with files, MCP, custom tools and webhooks, from the first upload to the last delete', async () => {
  const [shop, receiver] = [await serveMcp({ stock: () => '7 left' }), await startReceiver()];
  let reader;
  const { app, beta, open, post, rawStream } = await startRest({
    env: { DEPUTREE_PRIVATE_ADDRESSES: shop.host },
    script({ system, round, news }) {
      if (system.includes('You read'))
        return round === 0 ? call('Read', { file_path: 'order.txt' }) : news[0];
      const steps = [
        call('Agent', { agent_id: reader.id, prompt: 'Read the order' }),
        call('mcp__shop__stock', {}),
        call('price', { item: 'apple' }),
        'All done.',
      ];
      return steps[round] ?? { finish: 'stall' };
    },
  });
  const { secret } = await post('/v1/webhooks', { url: receiver.url });

  const file = await beta.files.upload({
    file: await toFile(Buffer.from('3 apples'), 'order.txt', { type: 'text/plain' }),
  });
  expect(file).toMatchObject({ filename: 'order.txt', mime_type: 'text/plain', size_bytes: 8 });
  expect(await all(beta.files.list({ ids: [file.id] }))).toEqual([
    await beta.files.retrieveMetadata(file.id),
  ]);
  expect(await (await beta.files.download(file.id)).text()).toBe('3 apples');
  const vault = await beta.vaults.create({ display_name: 'Shop' });
  const auth = { type: 'static_bearer', mcp_server_url: shop.url, token: 'token-of-the-shop' };
  await beta.vaults.credentials.create(vault.id, { auth });
  const environment = await beta.environments.create({ name: 'Default' });

  reader = await beta.agents.create({
    name: 'Reader',
    model: 'default',
    system: 'You read.',
    tools: [TOOLSET],
  });
  const lead = await beta.agents.create({
    name: 'Lead',
    model: 'default',
    mcp_servers: [{ type: 'url', name: 'shop', url: shop.url }],
    tools: [
      { type: 'mcp_toolset', mcp_server_name: 'shop' },
      { type: 'custom', name: 'price', description: 'Prices an item', input_schema },
    ],
    multiagent: {
      type: 'multiagent_20261001',
      subagents: { type: 'enabled', predefined_agents: [reader.id] },
    },
  });
  await beta.agents.update(lead.id, { version: 1, description: 'Leads' });
  await expect(beta.agents.update(lead.id, { version: 1, name: 'Stale' })).rejects.toThrow(ConflictError);
  expect((await all(beta.agents.versions.list(lead.id, { limit: 1 }))).map(({ version }) => version)).toEqual(
    [2, 1],
  );

  const resources = [{ type: 'file', file_id: file.id, mount_path: '/workspace/order.txt' }];
  const given = { environment_id: environment.id, vault_ids: [vault.id], resources };
  const session = await open(lead, given, { event_deltas: ['agent.message'] });
  const session_id = session.id;
  expect(session.session).toMatchObject({ ...given, status: 'idle' });
  const [resource] = await all(beta.sessions.resources.list(session_id));
  expect(await beta.sessions.resources.retrieve(resource.id, { session_id })).toEqual(
    session.session.resources[0],
  );

  // The child reads the mounted file, and then the MCP call waits for its confirmation.
  const first = await session.turn(message('Fill the order'));
  expect(ofType(first, 'agent.thread_message_received')[0].content[0].text).toContain('3 apples');
  const [use] = ofType(first, 'agent.mcp_tool_use');
  expect(use).toMatchObject({ mcp_server_name: 'shop', name: 'stock', evaluated_permission: 'ask' });
  expect(first.at(-1).stop_reason).toEqual({ type: 'requires_action', event_ids: [use.id] });
  const second = await session.turn({ type: 'user.tool_confirmation', tool_use_id: use.id, result: 'allow' });
  const results = ofType(second, 'agent.mcp_tool_result');
  expect(results).toMatchObject([{ mcp_tool_use_id: use.id, content: text('7 left'), is_error: false }]);
  expect(shop.sent('tools/call')[0].headers.authorization).toBe('Bearer token-of-the-shop');

  // The SDK's own runner finds the open custom call, and answers it.
  const run = ({ item }) => `One ${item} costs 2`;
  const price = betaTool({ name: 'price', description: 'Prices an item', inputSchema: input_schema, run });
  for await (const done of beta.sessions.events.toolRunner(session_id, { tools: [price] })) {
    if (done.name === 'price') break;
  }
  const third = await session.until(isDone);
  expect(app.model.requests.at(-1).news).toEqual(['One apple costs 2']);
  const [started] = ofType(third, 'event_start');
  expect(ofType(third, 'agent.message')).toMatchObject([
    { id: started.event.id, content: text('All done.') },
  ]);

  await session.send(message('More'));
  const fourth = await session.until(({ type }) => type === 'span.model_request_start');
  const fifth = await session.turn({ type: 'user.interrupt' });
  expect(fifth.at(-1).stop_reason).toEqual({ type: 'end_turn' });

  const stored = [first, second, third, fourth, fifth]
    .flat()
    .filter(({ type }) => !type.startsWith('event_'));
  expect(await session.list({ limit: 7 })).toEqual(stored);
  expect(await session.list({ types: ['agent.mcp_tool_result'], order: 'desc' })).toEqual(results);
  const resumed = await rawStream(`/v1/sessions/${session_id}/events/stream`, { 'last-event-id': use.id });
  expect(await resumed.until(({ id }) => id === stored.at(-1).id)).toEqual(
    stored.slice(stored.indexOf(use) + 1),
  );

  const [, child] = await all(beta.sessions.threads.list(session_id));
  expect(typesOf(await all(beta.sessions.threads.events.list(child.id, { session_id })))).toContain(
    'agent.tool_result',
  );
  await beta.sessions.threads.archive(child.id, { session_id });
  await session.until(({ type }) => type === 'session.thread_status_terminated');
  await sweepWebhooks(app.services);
  await expect.poll(receiver.types).toContain('session.thread_terminated');
  await beta.sessions.archive(session_id);
  await beta.sessions.delete(session_id);
  expect((await session.until()).at(-1).type).toBe('session.deleted');
  await beta.files.delete(file.id);
  await expect(beta.files.retrieveMetadata(file.id)).rejects.toThrow(NotFoundError);

  await sweepWebhooks(app.services);
  const lifeCycle = [
    'created',
    'status_run_started',
    'thread_created',
    'thread_idled',
    'requires_action',
    'status_idled',
    'archived',
    'deleted',
  ];
  const expected = [
    ...lifeCycle.map((type) => `session.${type}`),
    'agent.created',
    'agent.updated',
    'environment.created',
  ];
  await expect.poll(receiver.types).toEqual(expect.arrayContaining(expected));
  const events = receiver.requests.map(({ body, headers }) =>
    beta.webhooks.unwrap(body, { headers, key: secret }),
  );
  expect(new Set(events.map(({ id }) => id)).size).toBe(events.length);
  expect(events.find(({ data }) => data.type === 'session.thread_created').data).toMatchObject({
    id: session_id,
    session_thread_id: child.id,
  });
  expect((await (await fetch(`${app.url}/v1/openapi.json`)).json()).paths).toHaveProperty('/files');
});
