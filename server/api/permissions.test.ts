import { expect, it } from 'vitest';
import { createEnvironment } from '@/server/environments/store';
import { can } from '@/server/protocol/permissions';
import { delegate, startOnFiles, write } from '@/server/workspace/testing/project';
import { addSession, call, together } from '@/test/crew';
import { addPerson } from '@/test/people';
import { ENDPOINTS } from './testing/endpoints';

/** In everything that the victim owns, so that a leak shows in any answer. */
const CANARY = 'canary';

/** What needs no team. Adding to this list is a decision about security. */
const OPEN = [
  'tRPC account.status',
  'tRPC account.setUp',
  'tRPC account.signUp',
  'tRPC account.invitation',
  'tRPC account.resetPassword',
  'socket unfollow',
];
/** The one change that a viewer may make. */
const LEAVE = 'tRPC team.members.leave';

/** A team with one of everything, and the ids that name those things. */
async function victim() {
  const agents = {
    lead: {
      roster: ['worker'],
      policies: { Bash: 'ask' },
      says: [delegate('worker', CANARY), together(call('Bash', { command: CANARY }))],
    },
    worker: { says: [write(CANARY, CANARY), CANARY.repeat(10_000)] },
  };
  const session = await startOnFiles({ readme: CANARY }, agents, { text: CANARY });
  const { app, id: sessionId } = session;
  const { db } = app.access;
  const tree = await session.rest();
  const [request] = tree.changeRequests.values();
  const owner = await addPerson(app, { name: CANARY });
  const { trpc } = owner;
  const profile = await trpc.profile.create.mutate({ profile: { name: CANARY, tools: [] } });
  const link = await trpc.team.shareLinks.create.mutate({ sessionId });
  async function post(path, body) {
    const headers = { 'x-api-key': app.variables.DEPUTREE_API_KEY };
    const response = await fetch(`${app.url}/v1${path}`, {
      method: 'POST',
      headers,
      body: body instanceof FormData ? body : JSON.stringify(body),
    });
    expect(response.status, await response.clone().text()).toBe(200);
    return response.json();
  }
  const vault = await post('/vaults', { display_name: CANARY });
  const auth = { type: 'static_bearer', mcp_server_url: app.model.url, token: CANARY };
  const upload = new FormData();
  upload.set('file', new File([CANARY], CANARY));
  const file = await post('/files', upload);
  const ids = {
    sessionId,
    threadId: request.threadId,
    requestId: request.id,
    base: request.base,
    head: request.head,
    callId: tree.state.stopReason.callIds[0],
    artifactId: (await db.artifact.findFirst()).id,
    projectId: session.project.id,
    agentId: profile.id,
    environmentId: (await createEnvironment(app.access, { name: CANARY })).id,
    providerId: (await db.provider.findFirst()).id,
    userId: owner.id,
    linkId: link.id,
    keyId: (await trpc.team.apiKeys.create.mutate({ name: CANARY, role: 'admin' })).id,
    vaultId: vault.id,
    credentialId: (await post(`/vaults/${vault.id}/credentials`, { display_name: CANARY, auth })).id,
    fileId: file.id,
    resourceId: (await post(`/sessions/${sessionId}/resources`, { type: 'file', file_id: file.id })).id,
    webhookId: (
      await post('/webhooks', { url: `${app.model.url}/${CANARY}`, event_types: ['session.deleted'] })
    ).id,
    invitationId: (await trpc.team.invitations.create.mutate({ role: 'member' })).id,
  };
  return { app, db, owner, ids };
}

/** What a bare `id` means, by the procedure that takes it. */
const ID_KINDS = {
  invitations: 'invitationId',
  apiKeys: 'keyId',
  shareLinks: 'linkId',
  artifact: 'artifactId',
  models: 'providerId',
  environment: 'environmentId',
  profile: 'agentId',
};

function valuesFor({ name }, ids, more = {}) {
  const id = ids[Object.entries(ID_KINDS).find(([part]) => name.includes(part))?.[1]];
  const body = name.endsWith('/events') ? { events: [{ type: 'user.interrupt' }] } : {};
  const values = { ...ids, id, body, path: 'readme', baseUrl: 'http://127.0.0.1:9/v1', ...more };
  return (field) => values[field];
}

/** Every row of the team. */
async function rowsOf(db) {
  const tables = Object.keys(db).filter((name) => db[name]?.fields?.teamId || name === 'team');
  expect(tables).toEqual(expect.arrayContaining(['session', 'event', 'apiKey', 'auditEntry']));
  // The webhook dispatcher moves its own cursor.
  return Promise.all(
    tables.map((name) => db[name].findMany(name === 'webhook' ? { omit: { collectedAt: true } } : {})),
  );
}

it('has a declared permission on every route, and none that lets a viewer change anything', () => {
  const isKnown = (needs) =>
    ['nothing', 'sign_in', 'shared_link', 'operator'].includes(needs) || can('owner', needs);
  const names = (test) => ENDPOINTS.filter(test).map(({ name }) => name);
  expect(names(({ needs }) => !isKnown(needs))).toEqual([]);
  expect(names(({ needs }) => needs === 'nothing')).toEqual(OPEN);
  expect(names(({ needs, changes }) => changes && (can('viewer', needs) || needs === 'shared_link'))).toEqual(
    [LEAVE],
  );
});

it("holds every route against a stranger, another team's owner, a viewer and a link holder", {
  timeout: 240_000,
}, async () => {
  const { app, db, owner, ids } = await victim();
  const { teamId } = db;
  const keyOf = async ({ trpc }, role) => (await trpc.team.apiKeys.create.mutate({ name: 'Key', role })).key;
  const viewer = { ...(await addPerson(app, { role: 'viewer' })), key: await keyOf(owner, 'viewer') };
  const rival = await addPerson(app, { teamId: 'new' });
  rival.key = await keyOf(rival, 'owner');
  const harmless = await addSession(app, { lead: {} }, { text: '' });
  const token = (await owner.trpc.team.shareLinks.create.mutate({ sessionId: harmless.id })).url
    .split('/')
    .at(-1);
  const holder = { teamId, key: token, cookie: owner.cookie.replace(/=[^;]*/g, `=${token}`) };
  // Ids of the same shapes that name nothing.
  const madeUp = Object.fromEntries(
    Object.entries(ids).map(([name, id]) => [name, `${id.slice(0, -8)}00000000`]),
  );
  await expect.poll(() => app.services.ownership.loadedCount).toBe(0);
  const before = await rowsOf(db);

  const faults = [];
  const reached = new Set();
  for (const endpoint of ENDPOINTS.filter(({ name }) => !OPEN.includes(name))) {
    const { name, needs } = endpoint;
    const send = (who, values = ids, more = {}) =>
      endpoint.send(app.url, who, valuesFor(endpoint, values, more));
    const check = (what, isRight, outcome) =>
      isRight || faults.push(`${name}, ${what}: ${outcome.status} ${outcome.text.slice(0, 200)}`);
    const isClean = ({ text }) => !text.includes(CANARY);

    if (needs === 'shared_link') {
      const guessed = await send({ teamId }, ids, { token: `${token.slice(4)}0000` });
      check('with a wrong token', guessed.status === 404, guessed);
      const strayed = await send({ teamId }, ids, { token });
      check('with a link to another session', isClean(strayed) && strayed.status < 500, strayed);
      continue;
    }
    for (const [who, identity] of Object.entries({ stranger: { teamId }, holder })) {
      const outcome = await send(identity);
      check(`as a ${who}`, outcome.status === 401, outcome);
    }
    if (name === LEAVE) continue;

    const asViewer = await send(viewer);
    if (needs === 'sign_in') continue;
    check(
      'as a viewer',
      (asViewer.status === 403) !== can('viewer', needs) && asViewer.status < 500,
      asViewer,
    );
    if (!isClean(asViewer)) reached.add(name.split(' ')[0]);

    if (!endpoint.isTeamless) {
      const outcome = await send({ ...rival, teamId });
      check("in the victim's team", outcome.status === 404 && isClean(outcome), outcome);
    }
    const [real, fake] = [await send(rival), await send(rival, madeUp)];
    const shape = ({ status, text }) =>
      `${status} ${text.replace(/\b[a-z]+_[0-9a-z]{20}\b|\b[0-9a-f]{40}\b/g, 'id')}`;
    const isAlike = real.status === fake.status && (real.status === 200 || shape(real) === shape(fake));
    check("with the victim's ids", isAlike && isClean(real) && real.status < 500, real);
  }

  expect(faults).toEqual([]);
  expect(await rowsOf(db)).toEqual(before);
  // The same requests do find the canary for someone who may read it.
  expect([...reached]).toEqual(['tRPC', 'REST', 'download']);
});
