import { describe, expect, test } from 'vitest';
import { call } from '@/server/models/scripted/script';
import { DATABASES } from '@/test/databases';
import {
  all,
  gate,
  isIdle,
  message,
  ofType,
  QODER,
  startRest,
  TOOLSET,
  text,
  typesOf,
} from './testing/client';

/** A coordinator that starts one worker, which writes a file and reports once the coordinator rests. */
async function runDelegation(database = 'sqlite') {
  const work = gate();
  const rest = await startRest({
    database,
    async script({ system, round }) {
      if (system.includes('You lead')) {
        const start = call('create_agent', { agent_id: worker.id, task: 'Write it', agent_name: 'writer' });
        return [start, 'Started.'][round] ?? { reasoning: 'Good.', text: 'All done.' };
      }
      await work.opened;
      return round === 0
        ? call('Write', { file_path: 'a.txt', content: 'a' })
        : call('send_to_parent', { message: 'Written.' });
    },
  });
  const worker = await rest.createAgent({ name: 'Worker', tools: [TOOLSET] });
  const multiagent = { type: 'coordinator', agents: [worker.id] };
  const lead = await rest.createAgent({ name: 'Lead', system: 'You lead', multiagent });
  const environment = await rest.beta.environments.create({ name: 'Default' });
  const session = await rest.open(lead, { environment_id: environment.id });
  const [sent] = await session.send(message('Go'));
  const first = await session.until(({ type }) => type === 'session.thread_status_idle');
  work.open();
  const streamed = [...first, ...(await session.until(isIdle))];
  const [primary, child] = await all(rest.beta.sessions.threads.list(session.id));
  return { ...rest, session, sent, streamed, worker, primary, child };
}

describe.each(DATABASES)('on %s', (database) => {
  test('a delegation streams in order, and lists, pages and resumes as it streamed', async () => {
    const { beta, rawStream, session, sent, streamed, worker, primary, child } =
      await runDelegation(database);

    expect(typesOf(streamed).filter((type) => !type.startsWith('span.'))).toEqual([
      'session.status_running',
      'session.thread_status_running',
      'user.message',
      'agent.tool_use',
      'session.thread_created',
      'agent.thread_message_sent',
      'agent.tool_result',
      'session.thread_status_running',
      'agent.message',
      'session.thread_status_idle',
      'session.thread_status_running',
      'session.thread_status_idle',
      'agent.thread_message_received',
      'agent.thinking',
      'agent.message',
      'session.thread_status_idle',
      'session.usage',
      'session.status_idle',
    ]);
    expect(sent).toEqual({ ...message('Go'), id: expect.stringMatching(/^sevt_/), processed_at: null });
    expect(streamed[2]).toEqual({ ...sent, processed_at: expect.any(String) });
    expect(ofType(streamed, 'agent.tool_result')).toMatchObject([
      {
        tool_use_id: ofType(streamed, 'agent.tool_use')[0].id,
        content: text(`Created agent thread: ${child.id}`),
      },
    ]);
    expect(ofType(streamed, 'agent.thread_message_received')).toMatchObject([
      { from_session_thread_id: child.id, from_agent_name: 'writer', content: text('Written.') },
    ]);
    expect(streamed.at(-1)).toMatchObject({ stop_reason: { type: 'end_turn' }, stop_details: null });
    expect(new Set(streamed.map(({ id }) => id)).size).toBe(streamed.length);
    expect(primary).toMatchObject({ parent_thread_id: null, role: 'coordinator', status: 'idle' });
    expect(child).toMatchObject({ parent_thread_id: primary.id, role: 'child', agent: { id: worker.id } });

    expect(await session.list()).toEqual(streamed);
    expect(await session.list({ limit: 1 })).toEqual(streamed);
    expect(await session.list({ limit: 3, order: 'desc' })).toEqual(streamed.toReversed());
    for (const type of new Set(typesOf(streamed))) {
      expect(await session.list({ types: [type] })).toEqual(ofType(streamed, type));
    }
    const middle = streamed[12].processed_at;
    expect(await session.list({ 'created_at[gt]': middle })).toEqual(
      streamed.filter((e) => e.processed_at > middle),
    );
    expect(await session.list({ 'created_at[lte]': middle })).toEqual(
      streamed.filter((e) => e.processed_at <= middle),
    );

    for (const [index, { id }] of streamed.slice(0, -1).entries()) {
      const resumed = await rawStream(`/v1/sessions/${session.id}/events/stream`, { 'last-event-id': id });
      expect(await resumed.until(isIdle)).toEqual(streamed.slice(index + 1));
    }

    const own = await all(beta.sessions.threads.events.list(child.id, { session_id: session.id }));
    expect(own.filter(({ type }) => !type.startsWith('span.'))).toMatchObject([
      { type: 'session.thread_status_running' },
      {
        type: 'agent.thread_message_received',
        from_session_thread_id: primary.id,
        content: text('Write it'),
      },
      { type: 'agent.tool_use', name: 'write', input: { file_path: 'a.txt' }, evaluated_permission: 'allow' },
      { type: 'agent.tool_result', is_error: false },
      { type: 'agent.tool_use', name: 'send_to_parent' },
      { type: 'agent.tool_result' },
      { type: 'agent.thread_message_sent', to_session_thread_id: primary.id, content: text('Written.') },
      { type: 'session.thread_status_idle' },
    ]);
    const path = `/v1/sessions/${session.id}/threads/${child.id}/stream`;
    const ownStream = await rawStream(path, { 'last-event-id': own[0].id });
    expect(await ownStream.until(({ id }) => id === own.at(-1).id)).toEqual(own.slice(1));
  });
});

test("Qoder's prefix shows every thread's events, each with its thread", async () => {
  const { get, rawStream, session, primary, child } = await runDelegation();
  const path = `${QODER}/sessions/${session.id}/events`;
  const { data, ...paging } = await get(path);

  expect(paging).toMatchObject({ has_more: false, first_id: data[0].id, last_id: data.at(-1).id });
  expect(new Set(data.map((event) => event.session_thread_id))).toEqual(new Set([primary.id, child.id]));
  expect(new Set(data.map(({ id }) => id)).size).toBe(data.length);
  expect(ofType(data, 'agent.tool_use').map(({ name }) => name)).toEqual([
    'create_agent',
    'Write',
    'send_to_parent',
  ]);
  expect(ofType(data, 'agent.thread_message_sent')).toMatchObject([
    { session_thread_id: primary.id, to_session_thread_id: child.id },
    { session_thread_id: child.id, to_session_thread_id: primary.id },
  ]);
  expect((await get(`${path}?after_id=${data[4].id}&limit=3`)).data).toEqual(data.slice(5, 8));
  expect((await get(`${path}?before_id=${data[8].id}&limit=3`)).data).toEqual(data.slice(5, 8));
  const stream = await rawStream(`${path}/stream`, { 'last-event-id': data[0].id });
  expect(await stream.until(isIdle)).toEqual(data.slice(1));
});

test('an idle child takes a direct message, and none once it is archived', async () => {
  const { beta, session, primary, child } = await runDelegation();
  const inSession = { session_id: session.id };

  const events = await session.turn(message('Again', { session_thread_id: child.id }));
  expect(ofType(events, 'user.message')).toMatchObject([
    { session_thread_id: child.id, content: text('Again') },
  ]);

  expect(await beta.sessions.threads.archive(child.id, inSession)).toMatchObject({
    status: 'terminated',
    archived_at: expect.any(String),
  });
  await session.until(({ type }) => type === 'session.thread_status_terminated');
  expect(await all(beta.sessions.threads.list(session.id, { statuses: ['idle'] }))).toMatchObject([
    { id: primary.id },
  ]);
  await expect(session.send(message('More', { session_thread_id: child.id }))).rejects.toMatchObject({
    status: 409,
  });
  await expect(beta.sessions.threads.archive(primary.id, inSession)).rejects.toMatchObject({ status: 400 });
});

test("a blocking call's result is what the model was shown, also of a report too large to show", async () => {
  const { app, createAgent, open } = await startRest({
    script: ({ task, round }) => {
      if (task.includes('Research')) return 'x'.repeat(40_000);
      return round === 0 ? call('Agent', { agent_id: 'self', prompt: 'Research' }) : 'Done.';
    },
  });
  const session = await open(
    await createAgent({ multiagent: { type: 'coordinator', agents: [{ type: 'self' }] } }),
  );
  const events = await session.turn(message('Go'));

  const shown = app.model.requests.at(-1).news[0];
  expect(shown).toContain('read_artifact');
  expect(ofType(events, 'agent.tool_result')).toMatchObject([
    { tool_use_id: ofType(events, 'agent.tool_use')[0].id, content: text(shown), is_error: false },
  ]);
  expect(ofType(events, 'agent.thread_message_received')).toHaveLength(1);
  expect(await session.list({ limit: 2 })).toEqual(events);
});
