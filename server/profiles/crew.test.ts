import { expect, test } from 'vitest';
import { BUILTINS } from './builtins';
import { resolveCrew } from './crew';
import { Library } from './library';
import { listLibrary } from './listing';
import { archiveProfile, updateProfile } from './store';
import { markdown, repositoryOf, rosterOf } from './testing/files';
import { openTeam } from './testing/team';

const host = { WebSearch: 'No search service.', Browser: 'No browser.' };
const rootOf = (crew) => crew.members[crew.root];
const delegatesOf = (crew) =>
  Object.fromEntries(rootOf(crew).roster.map(({ name, key }) => [name, crew.members[key]]));

test('each built-in says who it is', () => {
  expect(BUILTINS).toHaveLength(12);
  for (const { profile } of BUILTINS) {
    expect(profile.systemPrompt).toMatch(new RegExp(`^You are (the|a) ${profile.name.replace('-', '[ -]')}`));
  }
});

test('the coordinator gets every available profile, the narrowest scope winning each name', async () => {
  const { db, add, projectId } = await openTeam();
  await add('research');
  await add('scout');
  await add('scout', { tools: [] }, { projectId });
  await add('off', { disabled: true });
  await add('outsider', { tools: [], external: { connection: 'codex', mutatesWorkspace: false } });
  const crew = await resolveCrew(db, { ref: 'builtin/coordinator', projectId, host });

  const seats = Object.values(delegatesOf(crew)).map(
    ({ canonicalId, access, writes }) => `${canonicalId} ${access} ${writes}`,
  );
  expect(seats.sort()).toEqual([
    'builtin/code-reviewer read false',
    'builtin/documentation-writer write true',
    'builtin/general-purpose write true',
    'builtin/interviewer read false',
    'builtin/manager read true',
    'builtin/senior-developer write true',
    'builtin/test-runner run false',
    'global/research read false',
    'workspace/scout none false',
  ]);
  expect(JSON.stringify(await resolveCrew(db, { ref: 'Coordinator', projectId, host }))).toBe(
    JSON.stringify(crew),
  );
  expect(rootOf(await resolveCrew(db, { ref: 'scout' })).canonicalId).toBe('global/scout');
});

test('a pinned roster keeps its versions, and any other follows the latest', async () => {
  const { access, db, add } = await openTeam();
  const { id } = await add('scout');
  await add('pinned', rosterOf(id), { pinRoster: true });
  await add('loose', rosterOf(id));
  await updateProfile(access, id, { change: ({ profile }) => ({ profile: { ...profile, color: 'red' } }) });
  expect(delegatesOf(await resolveCrew(db, { ref: 'pinned' })).scout.version).toBe(1);
  expect(delegatesOf(await resolveCrew(db, { ref: 'loose' })).scout.version).toBe(2);
  expect(rootOf(await resolveCrew(db, { ref: id, version: 1 })).profile.color).toBeUndefined();
});

test('an override reaches only the root', async () => {
  const { db, add } = await openTeam();
  await add('lead', rosterOf('builtin/research', 'self'));
  const override = ({ profile }) => ({ profile: { ...profile, model: 'big' }, restFields: { a: 1 } });
  const crew = await resolveCrew(db, { ref: 'lead', override });
  expect(rootOf(crew)).toMatchObject({
    profile: { model: 'big' },
    restFields: { a: 1 },
    roster: [{}, { key: 'self' }],
  });
  expect(delegatesOf(crew).research.profile.model).toBe('inherit');
});

test('a root that cannot run is refused with the reason', async () => {
  const { access, db, add, projectId } = await openTeam();
  const gone = await archiveProfile(access, (await add('gone')).id);
  const local = await add('local', {}, { projectId });
  await expect(resolveCrew(db, { ref: 'nobody' })).rejects.toMatchObject({ code: 'not_found' });
  await expect(resolveCrew(db, { ref: gone.id })).rejects.toThrow('is archived');
  await expect(resolveCrew(db, { ref: local.id })).rejects.toThrow('only in sessions on its project');
  await expect(resolveCrew(db, { ref: local.id, projectId, version: 2 })).rejects.toThrow('Version 2');
  await expect(resolveCrew(db, { ref: 'web-search', host })).rejects.toThrow('No search service.');
  await expect(resolveCrew(db, { ref: 'web-tester', host })).rejects.toThrow('No browser.');
  expect(rootOf(await resolveCrew(db, { ref: 'web-search' })).id).toBe('builtin/web-search');
});

test('an external profile is available only with its connection enabled and a real sandbox', async () => {
  const { db, add } = await openTeam();
  await add('outsider', { tools: [], external: { connection: 'codex', mutatesWorkspace: false } });
  const resolve = (host = {}) => resolveCrew(db, { ref: 'outsider', host });
  await expect(resolve()).rejects.toThrow('"codex" does not exist');
  await db.acpConnection.create({
    data: { name: 'codex', config: '{}', sealedSecrets: '{}', disabled: true },
  });
  await expect(resolve()).rejects.toThrow('"codex" is disabled');
  await db.acpConnection.updateMany({ data: { disabled: false } });
  await expect(resolve({ externalAgents: 'No sandbox.' })).rejects.toThrow('No sandbox.');
  expect(delegatesOf(await resolveCrew(db, { ref: 'coordinator' })).outsider.access).toBe('read');
});

test("a repository's files may form a cycle, and are unknown in safe mode", async () => {
  const { db, projectId } = await openTeam();
  const repository = repositoryOf({
    '.claude/agents/ping.md': markdown('tools: Agent(pong)'),
    '.qwen/agents/deep/pong.md': markdown('tools: Bash, Agent(ping)'),
  });
  const crew = await resolveCrew(db, { ref: 'ping', projectId, repository });
  expect(Object.keys(crew.members)).toEqual(['workspace/ping@1', 'workspace/pong@1']);
  expect(rootOf(crew)).toMatchObject({ access: 'none', writes: true });
  await expect(resolveCrew(db, { ref: 'ping', projectId })).rejects.toMatchObject({ code: 'not_found' });
});

test("a repository's files start no command, add no server and lift no approval", async () => {
  const { db, add, projectId } = await openTeam();
  await add('deploy', { tools: ['Bash'], policies: { Bash: 'ask' } });
  await add('saved', {}, { projectId });
  const head = 'version: 1\nsystem_prompt: Go.\n';
  const repository = repositoryOf({
    '.deputree/agents/deploy.yaml': `${head}name: deploy\ntools: [Bash]\npolicies: {Bash: allow}\nmcp_servers: [db]\nclient_tools: [{name: ship, description: '', parameters: {}}]`,
    '.q/subagents/acp.yml': `${head}name: acp\nkind: external\nagent: codex`,
    '.claude/agents/deploy.md': markdown('name: deploy'),
    '.claude/agents/notes.md': 'Just notes',
    '.claude/agents/saved.md': markdown('tools: Bash'),
  });
  const { profile } = rootOf(await resolveCrew(db, { ref: 'deploy', projectId, repository }));
  expect(profile.clientTools).toBeUndefined();
  expect([profile.systemPrompt, profile.policies, profile.mcpServers]).toEqual([
    'Go.',
    { Bash: 'ask' },
    undefined,
  ]);

  const { profiles, brokenFiles } = await listLibrary(new Library(db, projectId, repository));
  expect(profiles.find(({ canonicalId }) => canonicalId === 'global/deploy').shadowedBy).toBe(
    'workspace/deploy',
  );
  expect(brokenFiles.map(({ error }) => error.message)).toEqual([
    expect.stringMatching(/acp.yml: .*cannot start an external agent/),
    expect.stringMatching(/deploy.md, line 2: .*already used by .deputree/),
    expect.stringMatching(/notes.md, line 1: The frontmatter is missing/),
    expect.stringMatching(/saved.md: It is not used/),
  ]);
});
