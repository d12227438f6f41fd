import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startGitServer } from '@/server/git/testing/git-server';
import { git, nativeCheckout, temporaryFolder } from '@/server/git/testing/native-git';
import { call } from '@/server/models/scripted/script';
import { API_KEY } from '@/test/app';
import { connect, message, ofType, startRest, TOOLSET } from './testing/client';

const write = call('Write', { file_path: 'new.txt', content: 'new\n' });

test("a child's request is merged, and the session's branch leaves as a bundle", async () => {
  const { app, createAgent, open, get, post, request } = await startRest({
    script: ({ task, round }) => {
      if (round > 0) return 'Done.';
      return task.includes('Write') ? write : call('Agent', { agent_id: 'self', prompt: 'Write it' });
    },
  });
  const source = { type: 'path', path: nativeCheckout({ 'old.txt': 'old\n' }) };
  const project = await post('/v1/projects', { name: 'P', source });
  expect((await get('/v1/projects')).data).toEqual([project]);
  const agent = await createAgent({
    tools: [TOOLSET],
    multiagent: { type: 'coordinator', agents: ['self'] },
  });
  const session = await open(agent, { project_id: project.id, isolation: 'branch' });
  const [{ session_thread_id }] = ofType(await session.turn(message('Go')), 'session.thread_created');

  const path = `/v1/sessions/${session.id}`;
  const [offered] = (await get(`${path}/change_requests`)).data;
  expect(offered).toMatchObject({
    state: 'open',
    branch: `delegate/${session_thread_id}`,
    session_thread_id,
  });
  expect(await post(`${path}/change_requests/${offered.id}/merge`)).toMatchObject({ state: 'merged' });
  expect(await request('POST', `${path}/change_requests/${offered.id}/close`)).toMatchObject({ status: 409 });

  const folder = temporaryFolder();
  const bundle = await fetch(`${app.url}${path}/bundle`, { headers: { 'x-api-key': API_KEY } });
  writeFileSync(join(folder, 'work.bundle'), Buffer.from(await bundle.arrayBuffer()));
  git(folder, 'clone', '--quiet', 'work.bundle', 'copy');
  expect(readFileSync(join(folder, 'copy/new.txt'), 'utf8')).toBe('new\n');

  const other = connect(app, (await post('/v1/teams', { name: 'Other' })).api_key);
  expect(await other.request('POST', '/v1/projects', { name: 'P', source })).toMatchObject({ status: 403 });
});

test('a merge that the check stops is an error with its output', async () => {
  const { open, get, post, request } = await startRest({
    script: ({ round }) => (round === 0 ? write : 'Done.'),
  });
  const project = await post('/v1/projects', {
    name: 'P',
    source: { type: 'empty' },
    check: 'echo Broken; exit 1',
  });
  const session = await open('builtin/general-purpose', { project_id: project.id });
  await session.turn(message('Go'));
  const path = `/v1/sessions/${session.id}/change_requests`;
  const [{ id }] = (await get(path)).data;

  expect(await request('POST', `${path}/${id}/merge`)).toMatchObject({
    status: 409,
    body: { error: { message: expect.stringMatching(/not merged.*check/) } },
  });
  expect(await post(`${path}/${id}/close`)).toMatchObject({ state: 'closed' });
});

test('a repository resource becomes a project, once, and its token is never shown', async () => {
  const token = 'dummy-git-token';
  const { url } = (await startGitServer({ token })).host('app', nativeCheckout({ 'a.txt': 'Hello' }));
  const { beta, get, open } = await startRest({
    script: ({ round }) => (round === 0 ? call('Read', { file_path: 'a.txt' }) : 'Done.'),
  });
  const resources = [{ type: 'github_repository', url, authorization_token: token }];
  const session = await open('builtin/research', { resources });
  const second = await beta.sessions.create({ agent: 'builtin/research', resources });

  expect(second.resources).toMatchObject([{ url, mount_path: '/workspace', checkout: { name: 'main' } }]);
  expect(second.project_id).toBe(session.session.project_id);
  expect(JSON.stringify([second, await get('/v1/projects')])).not.toContain(token);
  const [result] = ofType(await session.turn(message('Go')), 'agent.tool_result');
  expect(result.content[0].text).toContain('Hello');
});

test('a shared link answers 404 once it is revoked', async () => {
  const { post, request } = await startRest();
  const path = `/v1/sessions/${(await post('/v1/sessions', { agent: 'builtin/research' })).id}/share_links`;
  const link = await post(path);
  expect(Date.parse(link.expires_at)).toBeGreaterThan(Date.now());
  expect(await (await fetch(link.url)).text()).not.toContain('revoked');

  expect(await request('DELETE', `${path}/${link.id}`)).toMatchObject({ status: 200 });
  const dead = await fetch(link.url);
  expect([dead.status, await dead.text()]).toEqual([404, expect.stringContaining('revoked')]);
});
