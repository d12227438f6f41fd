import { json } from 'node:stream/consumers';
import { Agent } from 'undici';
import { expect, test } from 'vitest';
import { Refusal } from '@/server/protocol/refusal';
import { serveOnLoopback } from '../testing/git-server';
import { gitHubRepositoryOf, openPullRequest } from './pull-request';

const draft = { head: 'deputree/sesn_a', base: 'main', title: 'Fix it', body: 'Details' };

async function mockGitHub() {
  const opened = [];
  const pull = { number: 7, html_url: 'https://example.com/team/app/pull/7' };
  const apiUrl = await serveOnLoopback(async (request, response) => {
    const reply = (status, body) =>
      response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(body));
    const { pathname, searchParams } = new URL(request.url, apiUrl);
    if (request.headers.authorization !== 'Bearer dummy') return reply(401, { message: 'Bad credentials' });
    if (pathname !== '/repos/team/app/pulls') return reply(404, { message: 'Not Found' });
    if (request.method === 'GET') {
      return reply(200, opened.some(({ head }) => `team:${head}` === searchParams.get('head')) ? [pull] : []);
    }
    const body = await json(request);
    if (body.head === body.base) return reply(422, { message: 'No commits between main and main' });
    opened.push(body);
    return reply(201, pull);
  });
  return { opened, github: { apiUrl, owner: 'team', repo: 'app', token: 'dummy', dispatcher: new Agent() } };
}

test('a pull request is opened once, then reused', async () => {
  const { github, opened } = await mockGitHub();
  const pull = { number: 7, url: 'https://example.com/team/app/pull/7' };
  expect(await openPullRequest(github, draft)).toEqual({ ...pull, created: true });
  expect(await openPullRequest(github, draft)).toEqual({ ...pull, created: false });
  expect(opened).toEqual([draft]);
});

test("GitHub's objections and the dispatcher's come back as refusals", async () => {
  const { github } = await mockGitHub();
  await expect(openPullRequest({ ...github, token: 'wrong' }, draft)).rejects.toThrow(
    'Give a token that may',
  );
  await expect(openPullRequest(github, { ...draft, head: 'main' })).rejects.toThrow('No commits between');
  const refusal = new Refusal('forbidden', 'That address is private.');
  const dispatcher = new Agent({ connect: (_, done) => done(refusal, null) });
  await expect(openPullRequest({ ...github, dispatcher }, draft)).rejects.toBe(refusal);
});

test('only github.com URLs name a GitHub repository', () => {
  expect(gitHubRepositoryOf('https://github.com/team/my.app.git')).toMatchObject({
    owner: 'team',
    repo: 'my.app',
  });
  expect(gitHubRepositoryOf('https://example.com/team/app.git')).toBeNull();
});
