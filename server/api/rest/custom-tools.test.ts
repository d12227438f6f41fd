import { expect, test } from 'vitest';
import { call } from '@/server/models/scripted/script';
import { isDone, isIdle, message, ofType, startRest, TOOLSET, text } from './testing/client';

const custom = (name, policy = 'always_allow') => ({
  type: 'custom',
  name,
  description: `Does ${name}`,
  input_schema: { type: 'object', properties: { n: { type: 'number' } } },
  permission_policy: { type: policy },
});
const result = ({ id }, value) => ({
  type: 'user.custom_tool_result',
  custom_tool_use_id: id,
  content: text(value),
});
const confirm = ({ id }) => ({ type: 'user.tool_confirmation', tool_use_id: id, result: 'allow' });

test("a child's custom calls show once on the session's stream, wherever a reader starts", async () => {
  const { app, createAgent, open, get, rawStream } = await startRest({
    script: ({ task, round }) => {
      if (round > 0) return 'Done.';
      if (!task.includes('Pay')) return call('Agent', { agent_id: 'self', prompt: 'Pay' });
      return { calls: ['pay', 'look', 'erase'].map((name) => ({ name, input: { n: 1 } })) };
    },
  });
  const tools = [custom('pay', 'always_ask'), custom('look'), custom('erase', 'always_deny')];
  const session = await open(
    await createAgent({ tools, multiagent: { type: 'coordinator', agents: ['self'] } }),
  );
  const asked = await session.turn(message('Go'));
  const [pay, look] = ofType(asked, 'agent.custom_tool_use');
  const { session_thread_id } = ofType(asked, 'session.thread_created')[0];
  expect(asked.at(-1).stop_reason.event_ids).toEqual([pay.id, look.id]);

  const allowed = await session.turn(confirm(pay));
  expect(allowed.at(-1).stop_reason.event_ids).toEqual([pay.id, look.id]);
  await session.send(result(pay, 'Paid'), result(look, 'Seen'));
  const events = [...asked, ...allowed, ...(await session.until(isDone))];
  expect(ofType(events, 'agent.custom_tool_use')).toMatchObject([
    { name: 'pay', input: { n: 1 }, evaluated_permission: 'ask', session_thread_id },
    { name: 'look', evaluated_permission: 'allow', session_thread_id },
  ]);
  expect(app.model.requests[2].news).toEqual(['Paid', 'Seen', expect.stringContaining('does not allow')]);

  expect(await session.list({ limit: 1 })).toEqual(events);
  expect(await session.list({ limit: 2, order: 'desc' })).toEqual(events.toReversed());
  const resumed = await rawStream(`/v1/sessions/${session.id}/events/stream`, { 'last-event-id': pay.id });
  expect(await resumed.until(isDone)).toEqual(events.slice(events.indexOf(look)));
  const own = (await get(`/v1/sessions/${session.id}/threads/${session_thread_id}/events`)).data;
  expect(ofType(own, 'agent.custom_tool_use').map((use) => use.evaluated_permission)).toEqual([
    'ask',
    'allow',
    'deny',
  ]);
  expect(ofType(own, 'agent.tool_result')).toEqual([]);
});

test('an interrupt closes each call that was shown with a result of its kind, and no other', async () => {
  const calls = [
    { name: 'look', input: {} },
    { name: 'Write', input: { file_path: 'a', content: 'a' } },
    { name: 'ask_user_question', input: { question: 'Never asked?' } },
  ];
  const { createAgent, open } = await startRest({ script: () => ({ calls }) });
  const session = await open(await createAgent({ tools: [TOOLSET, custom('look')] }));
  const asked = await session.turn(message('Go'));
  await session.send({ type: 'user.interrupt' });
  const rest = await session.until(isIdle);

  expect(rest.filter(({ type }) => type.endsWith('_result'))).toMatchObject([
    { custom_tool_use_id: ofType(asked, 'agent.custom_tool_use')[0].id, is_error: true },
    { tool_use_id: ofType(asked, 'agent.tool_use')[0].id, is_error: true },
  ]);
  expect(await session.list({ limit: 1 })).toEqual([...asked, ...rest]);
});

test('custom and MCP tools read back as they were sent, and sending that back changes nothing', async () => {
  const { beta, createAgent } = await startRest();
  const mcp_servers = [{ type: 'url', name: 'docs', url: 'https://docs.test/mcp' }];
  const toolset = {
    type: 'mcp_toolset',
    mcp_server_name: 'docs',
    configs: [{ name: 'erase', enabled: false }],
  };
  const agent = await createAgent({ mcp_servers, tools: [toolset, custom('look')] });
  const permission_policy = { type: 'always_ask' };
  expect(agent.mcp_servers).toEqual(mcp_servers);
  expect(agent.tools).toEqual([
    {
      ...toolset,
      default_config: { enabled: true, permission_policy },
      configs: [{ name: 'erase', enabled: false, permission_policy }],
    },
    custom('look'),
  ]);
  expect(await beta.agents.update(agent.id, { tools: agent.tools })).toEqual(agent);
  expect(await beta.agents.update(agent.id, { tools: [], mcp_servers: [] })).toMatchObject({
    version: 2,
    tools: [],
    mcp_servers: [],
  });
});
