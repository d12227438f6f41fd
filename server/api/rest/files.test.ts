import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call } from '@/server/models/scripted/script';
import { MIB } from '@/server/protocol/limits';
import { all, connect, message, startRest, TOOLSET } from './testing/client';

test('files are mounted before the first message runs, on a project too, and never outside or over another', async () => {
  const { app, beta, createAgent, open, post, request } = await startRest({
    script: ({ round }) =>
      round % 2 === 0 ? call('Bash', { command: 'cat uploads/*.csv data/b' }) : 'Done.',
  });
  const { id: agent } = await createAgent({ tools: [TOOLSET] });
  const { id: file_id } = await beta.files.upload({ file: new File(['a,b\r\n'], 'größe.csv') });
  const mount = (mount_path) => ({ type: 'file', file_id, mount_path });
  const project = await post('/v1/projects', { name: 'P', source: { type: 'empty' } });

  for (const project_id of [undefined, project.id]) {
    const before = app.model.requests.length;
    const resources = [mount(), mount('/data/b')];
    const session = await open(agent, { project_id, resources, initial_events: [message('Go')] });
    expect(session.session.resources.map(({ mount_path }) => mount_path).sort()).toEqual([
      '/workspace/data/b',
      '/workspace/uploads/größe.csv',
    ]);
    await expect.poll(() => app.model.requests[before + 1]?.news[0].match(/a,b/g)).toHaveLength(2);

    const add = (path) => request('POST', `/v1/sessions/${session.id}/resources`, mount(path));
    expect((await add('/workspace/data/b')).status).toBe(409);
    for (const path of ['../escaped', '.git/config']) expect((await add(path)).status).toBe(403);
    const { id } = session.session.resources.find(({ mount_path }) => mount_path.endsWith('/b'));
    await beta.sessions.resources.delete(id, { session_id: session.id });
    expect((await add('data/b')).status).toBe(200);
  }

  const twice = { agent, resources: [mount(), mount()], initial_events: [message('Go')] };
  expect((await request('POST', '/v1/sessions', twice)).status).toBe(409);
  expect(await all(beta.sessions.list())).toHaveLength(2);
  expect(await app.access.db.mountedFile.count()).toBe(4);
});

test('an upload is kept byte for byte across a restart, and a bad one leaves nothing', async () => {
  const { app, beta, request } = await startRest();
  const bytes = Buffer.from(Array.from({ length: 256 }, (_, index) => index));
  const upload = (file, more = {}) => beta.files.upload({ file, ...more });
  const { id } = await upload(new File([bytes], 'all.bin'));
  await expect(upload(new File([Buffer.alloc(32 * MIB + 1)], 'big'))).rejects.toMatchObject({ status: 413 });
  await expect(upload(new File(['x'], '..'))).rejects.toThrow('filename');
  await expect(upload(new File(['x'], 'x'), { expires_in_seconds: 3600 })).rejects.toThrow('expire');
  expect((await request('POST', '/v1/files', { file: 'x' })).body.error.message).toContain('multipart');
  const folder = join(app.dataDir, 'teams', app.access.db.teamId, 'uploads');
  expect(await readdir(folder)).toEqual([id]);

  await app.restart();
  const { files } = connect(app).beta;
  expect(Buffer.from(await (await files.download(id)).arrayBuffer())).toEqual(bytes);
  await files.delete(id);
  expect(await readdir(folder)).toEqual([]);
});
