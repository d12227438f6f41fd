import fc from 'fast-check';
import { expect, test } from 'vitest';
import { profileOf } from '../testing/files';
import { parseProfileFile } from './profile-file';
import { toYaml } from './yaml-profile';

const parse = (content) => parseProfileFile({ path: 'p.yaml', content });
const head = 'version: 1\nname: a\nsystem_prompt: Go.\n';

test('reads tools through their aliases', () => {
  const { profile, warnings } = parse(
    `${head}role: planner\ntools: [run_command, teleport]\ndelegates: [builtin/research]`,
  );
  expect(profile).toMatchObject({ model: 'planner', tools: ['Bash'], roster: [{ id: 'builtin/research' }] });
  expect(warnings).toEqual([expect.stringContaining('teleport')]);
});

test('a colon in the description is forgiven', () => {
  expect(parse(`${head}description: Use when: stuck\ntools: []`).profile.description).toBe('Use when: stuck');
});

test.each([
  [head, 1, '"tools" is required'],
  [`${head}tools: []\nagent: x`, 5, 'Only an external profile'],
  [`${head}kind: external`, 4, 'needs "agent"'],
  [`${head}kind: external\nagent: x\nrole: y`, 6, 'has no "role"'],
  [`${head}kind: external\nagent: x\ntools: [Read]`, 6, 'has no "tools"'],
  [`${head}tools: []\nmax_turns: 0`, 5, 'max_turns'],
  [`${head}tools: []\nmcp_servers: [db, db]`, 5, 'Names a server twice'],
  [`${head}tools: []\nmcp_servers: [{name: db, command: sh}]`, 5, 'command'],
  [`${head}tools: []\nmcp_servers: [{name: db, url: 'https://a:b@db.example'}]`, 5, 'password'],
  ['version: 2\nname: a', 1, 'Must be 1'],
])('refuses %j at line %i', (content, line, cause) => {
  expect(() => parse(content)).toThrow(
    expect.objectContaining({ line, message: expect.stringContaining(cause) }),
  );
});

test.each([
  profileOf('Full Set', {
    model: 'inherit',
    tools: ['Bash', 'WebFetch'],
    policies: { Bash: 'ask' },
    roster: [{ id: 'self' }, { id: 'global/a', version: 3, name: 'Ann' }],
    delegation: 'threads',
    maxTurns: 4,
    background: false,
    isolation: 'worktree',
    color: '#fff',
    mcpServers: [
      { name: 'db' },
      {
        name: 'docs',
        url: 'https://docs.example/mcp',
        enabled: false,
        policy: 'allow',
        tools: [{ name: 'search', enabled: true, policy: 'ask' }],
      },
    ],
    clientTools: [{ name: 'ship', description: '', parameters: { type: 'object' }, policy: 'ask' }],
    disabled: true,
  }),
  profileOf('123', { tools: [], external: { connection: 'codex', mutatesWorkspace: true } }),
])('an export of $name loses nothing', (profile) => {
  expect(parse(toYaml(profile, 'other'))).toMatchObject({ shortName: 'other', warnings: [] });
  expect(parse(toYaml(profile)).profile).toEqual(profile);
});

test('any text survives an export', () => {
  const text = fc.string({ unit: fc.constantFrom(...' \n\r\t:#"\'\\-|>a\0é\uFEFF\u2028', '---', 'tools: ') });
  fc.assert(
    fc.property(text, text, (description, systemPrompt) => {
      const profile = profileOf('a', { description, systemPrompt });
      expect(parse(toYaml(profile)).profile).toEqual(profile);
    }),
    { seed: 1, numRuns: 300 },
  );
});
