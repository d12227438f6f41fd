import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { git, gitWithInput, temporaryFolder } from '@/server/git/testing/native-git';
import { startProject } from '@/server/projects/testing/hosted';
import { addSession, call, startCrew } from '@/test/crew';
import { DATABASES } from '@/test/databases';
import { addPerson } from '@/test/people';
import { DOWNLOAD_ROUTES } from './routes';

const downloadAs = ({ browser, teamId }, path) => browser.visit(`/api/download/${teamId}/${path}`);

async function cloneOf(response) {
  const folder = temporaryFolder();
  writeFileSync(join(folder, 'bundle'), Buffer.from(await response.arrayBuffer()));
  git(folder, 'clone', '--quiet', 'bundle', 'clone');
  return git(join(folder, 'clone'), 'log', '-1', '--format=%H').concat(
    ' ',
    git(join(folder, 'clone'), 'branch', '--show-current'),
  );
}

test('a viewer takes away a bundle, a patch and a file', async () => {
  const { app, project, remote, work } = await startProject();
  const name = `ü's "page"\n.html`;
  const { id, threadId, request } = await work({ [name]: '<script></script>' });
  const unstarted = await addSession(app, { lead: {} }, { projectId: project.id, text: '' });
  const viewer = await addPerson(app, { role: 'viewer' });

  expect(await cloneOf(await downloadAs(viewer, `sessions/${id}/bundle`))).toBe(
    `${request.head} deputree/${id}`,
  );
  expect(await cloneOf(await downloadAs(viewer, `sessions/${unstarted.id}/bundle`))).toBe(
    `${request.base} deputree/${unstarted.id}`,
  );

  const patch = await downloadAs(viewer, `sessions/${id}/changes/${request.id}.patch`);
  gitWithInput(remote.checkout, await patch.text(), 'apply', '--index');
  expect(git(remote.checkout, 'show', `:${name}`)).toBe('<script></script>');

  const file = await downloadAs(
    viewer,
    `sessions/${id}/threads/${threadId}/file?${new URLSearchParams({ path: name })}`,
  );
  expect(await file.text()).toBe('<script></script>');
  expect(Object.fromEntries(file.headers)).toMatchObject({
    'content-type': 'application/octet-stream',
    'content-disposition': "attachment; filename*=UTF-8''%C3%BC%27s%20%22page%22%0A.html",
  });
});

test('every route turns away strangers, and answers another team as if nothing were there', async () => {
  const { app, access, work } = await startProject();
  const { id: sessionId, threadId, request } = await work({ 'b.txt': 'two\n' });
  const ids = { sessionId, threadId, requestId: request.id };
  const [member, outsider] = [await addPerson(app), await addPerson(app, { teamId: 'new' })];
  const { teamId } = access.db;

  for (const route of DOWNLOAD_ROUTES) {
    const path = `${route.path.replace(/:(\w+)/g, (_, name) => ids[name])}?path=b.txt`;
    const responses = [
      await downloadAs(member, path),
      await fetch(`${app.url}/api/download/${teamId}/${path}`),
      await downloadAs(outsider, path),
      await downloadAs({ ...outsider, teamId }, path),
    ];
    expect(
      responses.map(({ status }) => status),
      path,
    ).toEqual([200, 401, 404, 404]);
  }
  expect((await downloadAs(member, `sessions/${sessionId}/other`)).status).toBe(404);
});

test.each(DATABASES)('an export holds every event and every large result whole, on %s', async (database) => {
  const reads = Array.from({ length: 110 }, (_, index) => call('Read', { file_path: `${index}` }).calls[0]);
  const session = await startCrew(
    {
      lead: {
        says: [
          call('Bash', { command: 'seq 20000' }),
          { calls: reads },
          call('Glob', { pattern: '*' }),
          'Done.',
        ],
      },
    },
    { database },
  );
  const tree = await session.until(
    (now) => now.coordinator.lastOutcome && now.state.status !== 'running' && now,
  );
  const viewer = await addPerson(session.app, { role: 'viewer' });

  const exported = await (await downloadAs(viewer, `sessions/${session.id}/export.json`)).json();

  expect(exported).toMatchObject({ session: { id: session.id }, threads: [tree.coordinator] });
  expect(exported.events).toEqual(await session.events());
  expect(exported.artifacts).toMatchObject([{ text: expect.stringContaining('\n10000\n') }]);
  expect((await downloadAs(viewer, `sessions/${session.id}/bundle`)).status).toBe(400);
});
