import { expect, test } from 'vitest';
import { call } from '@/server/models/scripted/script';
import { updateProfile } from '@/server/profiles/store';
import { all, message, ofType, QODER, startRest, TOOLSET } from './testing/client';

const roster = (...agents) => ({ type: 'coordinator', agents });

test('an agent is echoed with its defaults, and gets a version for each real change', async () => {
  const { beta } = await startRest();
  const agent = await beta.agents.create({
    name: 'Coder',
    model: { id: 'claude-opus-5', effort: 'high' },
    tools: [{ ...TOOLSET, configs: [{ name: 'bash', permission_policy: { type: 'always_ask' } }] }],
    metadata: { a: '1', b: '2' },
  });
  expect(agent).toEqual({
    id: expect.stringMatching(/^agent_/),
    type: 'agent',
    canonical_id: 'global/coder',
    version: 1,
    name: 'Coder',
    description: null,
    system: null,
    model: { id: 'claude-opus-5', effort: { type: 'high' } },
    tools: [
      {
        ...TOOLSET,
        default_config: { enabled: true, permission_policy: { type: 'always_allow' } },
        configs: [{ name: 'bash', type: 'bash', enabled: true, permission_policy: { type: 'always_ask' } }],
      },
    ],
    mcp_servers: [],
    skills: [],
    multiagent: null,
    delegation: 'threads',
    metadata: { a: '1', b: '2' },
    execution_identity: { type: 'service_account' },
    created_at: expect.any(String),
    updated_at: expect.any(String),
    archived_at: null,
  });

  expect(await beta.agents.update(agent.id, { name: 'Coder', metadata: { a: '1' } })).toEqual(agent);
  expect(await beta.agents.update(agent.id, agent)).toEqual(agent);
  const second = await beta.agents.update(agent.id, {
    version: 1,
    system: 'Hi',
    metadata: { a: null, c: '3' },
  });
  expect(second).toMatchObject({ version: 2, system: 'Hi', tools: agent.tools, model: agent.model });
  expect(second.metadata).toEqual({ b: '2', c: '3' });
  await expect(beta.agents.update(agent.id, { version: 1, system: 'Late' })).rejects.toMatchObject({
    status: 409,
  });
  expect(await beta.agents.retrieve(agent.id, { version: 1 })).toEqual(agent);
  expect(await all(beta.agents.versions.list(agent.id, { limit: 1 }))).toEqual([second, agent]);

  const twin = await beta.agents.create({ name: 'Coder', model: 'sonnet' });
  expect(await all(beta.agents.list({ limit: 1 }))).toEqual([twin, second]);
  await beta.agents.archive(agent.id);
  expect(await all(beta.agents.list())).toEqual([twin]);
  expect(await all(beta.agents.list({ include_archived: true }))).toHaveLength(2);
  await expect(beta.agents.update(agent.id, { system: 'No' })).rejects.toMatchObject({ status: 400 });
  await expect(beta.sessions.create({ agent: agent.id })).rejects.toMatchObject({ status: 400 });
});

test("a roster pins its members, and a session's overrides reach only the coordinator and its copies", async () => {
  const { beta, createAgent } = await startRest();
  const member = await createAgent({ name: 'Member', system: 'First' });
  const lead = await createAgent({ name: 'Lead', multiagent: roster(member.id, { type: 'self' }) });
  await beta.agents.update(member.id, { system: 'Second' });

  expect(lead.multiagent).toEqual(
    roster({ type: 'agent', id: member.id, version: 1 }, { type: 'agent', id: lead.id, version: 1 }),
  );
  expect(await beta.agents.update(lead.id, { multiagent: lead.multiagent })).toEqual(lead);
  const { agent } = await beta.sessions.create({
    agent: { type: 'agent_with_overrides', id: lead.id, system: 'Overridden' },
  });
  expect([agent, ...agent.multiagent.agents].map(({ system }) => system)).toEqual([
    'Overridden',
    'First',
    'Overridden',
  ]);
  const updated = await beta.agents.update(lead.id, { multiagent: roster(member.id) });
  expect(updated.multiagent.agents).toMatchObject([{ version: 2 }]);
  await expect(beta.agents.update(member.id, { multiagent: roster(lead.id) })).rejects.toThrow(/cycle/);
});

test('the newer roster form merges level by level, with what is not built shown as disabled', async () => {
  const { beta, createAgent } = await startRest();
  const { id } = await createAgent({ name: 'Member' });
  const type = 'multiagent_20261001';
  const off = { type: 'disabled' };
  const lead = await createAgent({
    multiagent: { type, subagents: { type: 'enabled', predefined_agents: [id] } },
  });

  expect(lead.multiagent).toEqual({
    type,
    advisor: off,
    workflows: off,
    subagents: {
      type: 'enabled',
      inline_agents: off,
      predefined_agents: [{ type: 'agent', id, version: 1 }],
    },
  });
  expect(await beta.agents.update(lead.id, { multiagent: { type, workflows: off } })).toEqual(lead);
  const alone = await beta.agents.update(lead.id, { multiagent: { type, subagents: off } });
  expect(alone.multiagent.subagents).toEqual(off);
});

test("Qoder's fields choose the tools that the model gets", async () => {
  const { app, post, request, open, beta } = await startRest({
    script: ({ round }) => (round === 0 ? call('Bash', { command: 'true' }) : 'Done.'),
  });
  const toolset = {
    ...TOOLSET,
    enabled_tools: ['Read', 'Bash', 'Write', 'WebFetch', 'DeliverArtifacts'],
    disallowed_tools: ['write'],
    configs: [
      { name: 'Grep', enabled: true },
      { name: 'bash', permission_policy: { type: 'always_deny' } },
    ],
  };
  const agent = await post(`${QODER}/agents`, {
    name: 'Q',
    model: 'ultimate',
    instructions: 'Be brief',
    tools: [toolset],
  });
  expect(agent).toMatchObject({
    system: 'Be brief',
    model: { id: 'ultimate' },
    tools: [{ ...toolset, configs: [{ name: 'Grep' }, { name: 'Bash' }] }],
  });
  expect((await beta.agents.retrieve(agent.id)).tools[0].configs).toMatchObject([
    { name: 'grep' },
    { name: 'bash' },
  ]);

  const events = await (await open(agent)).turn({ type: 'user.message', content: 'Go' });
  expect(app.model.requests[0].tools).toEqual([
    'Read',
    'Grep',
    'Bash',
    'WebFetch',
    'ask_user_question',
    'read_artifact',
  ]);
  expect(ofType(events, 'agent.tool_use')).toMatchObject([{ evaluated_permission: 'deny' }]);
  expect(ofType(events, 'agent.tool_result')).toMatchObject([{ is_error: true }]);

  const lead = {
    name: 'Lead',
    model: 'auto',
    multiagent: roster({ type: 'agent', id: agent.id, name: 'helper' }),
  };
  expect(await request('POST', `${QODER}/agents`, lead)).toMatchObject({
    status: 400,
    body: { error: { param: 'tools' } },
  });
  expect((await post(`${QODER}/agents`, { ...lead, tools: [TOOLSET] })).multiagent.agents).toMatchObject([
    { name: 'helper' },
  ]);
});

test('built-in, imported and edited profiles show as agents', async () => {
  const { app, beta, post, createAgent, open } = await startRest();
  const builtin = await beta.agents.retrieve('builtin/coordinator');
  expect(builtin.multiagent.agents).toContainEqual({
    type: 'agent',
    id: 'builtin/research',
    version: 1,
    name: 'research',
  });
  await expect(beta.agents.archive(builtin.id)).rejects.toMatchObject({ status: 400 });
  await (await open('builtin/coordinator')).turn(message('Go'));
  expect(app.model.requests[0].tools).toContain('agent');

  const { data } = await post('/v1/agents/import', {
    files: [
      {
        path: 'a.md',
        content: '---\nname: reader\ndescription: Reads\ntools: Read, Teleport\n---\nRead well.',
      },
      { path: 'b.md', content: '---\nname: [\n---\n' },
    ],
  });
  expect(data).toMatchObject([
    {
      path: 'a.md',
      agent: { system: 'Read well.' },
      warnings: [expect.stringContaining('Teleport')],
      error: null,
    },
    { path: 'b.md', agent: null, error: expect.stringContaining('b.md') },
  ]);
  expect(await beta.agents.retrieve('global/reader')).toEqual(data[0].agent);

  const { id } = await createAgent({ tools: [TOOLSET] });
  await updateProfile(app.access, id, {
    change: ({ profile }) => ({ profile: { ...profile, tools: ['Read'] } }),
  });
  expect((await beta.agents.retrieve(id)).tools).toMatchObject([
    { default_config: { enabled: false }, configs: [{ name: 'read', enabled: true }] },
  ]);
});
