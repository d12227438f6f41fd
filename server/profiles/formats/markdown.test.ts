import { describe, expect, test } from 'vitest';
import { WORKSPACE_TOOLS } from '@/server/protocol/profile';
import { markdown } from '../testing/files';
import { parseProfileFile } from './profile-file';

const parse = (content, path = 'agents/helper.md') => parseProfileFile({ path, content });
const read = (frontmatter) => parse(markdown(frontmatter));

function faultOf(content, path = 'helper.md') {
  try {
    parse(content, path);
  } catch (error) {
    return error.describe(path);
  }
}

describe('a description', () => {
  test.each([
    ['a colon', 'Audits queries. Call when: a page is slow.'],
    ['a hash', 'Closes ticket #12 and others'],
    ['a leading bracket', '[beta] Finds dead code'],
    ['a leading asterisk', '**Always** use before a release'],
    ['a leading quotation', '"Lint" means style here'],
    [
      'unindented dialogue',
      'Triage. <example>\nContext: a bug came in\nuser: "Look"\nassistant: "On it"\n</example>',
    ],
    ['dialogue that happens to be valid YAML', 'Triage bugs\nuser: "Look"\nassistant: "On it"'],
    ['a known key inside an example', 'Schemas. <example>\nmodel: Invoice\n</example>'],
    ['paragraphs', 'First: this.\n\nThen that.\n- one\n- two'],
  ])('is kept whole with %s', (_, description) => {
    const { profile } = read(`name: a\ndescription: ${description}\ntools: Grep\nmodel: opus`);
    expect(profile).toMatchObject({ description, tools: ['Grep'], model: 'opus' });
  });

  test.each([
    ['"Quoted: yes" # a note', 'Quoted: yes'],
    ['"Say "go" to start"', 'Say "go" to start'],
    ['>\n  Folded\n  text', 'Folded text'],
    ['Indented\n  text', 'Indented text'],
    ['|\n  One\n\n  # Two', 'One\n\n# Two'],
  ])('written as %j is read as its author meant', (written, description) => {
    expect(read(`description: ${written}\ntools: []`).profile.description).toBe(description);
  });

  test('does not swallow the unknown keys after it', () => {
    const { profile, warnings } = read(
      'description: Use when: asked\ncategory: ops\ntags:\n- a\nhint: [a] [b]',
    );
    expect(profile.description).toBe('Use when: asked');
    expect(warnings).toEqual(['These keys mean nothing here and were ignored: category, tags, hint.']);
  });
});

describe('tools', () => {
  test.each([
    ['name: a', WORKSPACE_TOOLS],
    ['tools: *', WORKSPACE_TOOLS],
    ['tools: []', []],
    ['tools:', []],
    ['tools: NotebookEdit', []],
    ['tools: READ_FILE, ls run_shell_command, web_fetch', ['Read', 'ListDirectory', 'Bash', 'WebFetch']],
    ['tools:\n  - Edit\n  - MultiEdit', ['Edit']],
    ['Disallowed-Tools: Write, Edit, Bash', ['Read', 'Glob', 'Grep', 'ListDirectory']],
    ['tools: Read, Bash\npermissionMode: plan', ['Read']],
    ['tools:\n  edit: false\n  bash: false', ['Read', 'Glob', 'Grep', 'ListDirectory']],
    ['tools:\n  read: true\n  "*": false', ['Read']],
    ['permission:\n  "*": deny\n  grep: allow', ['Grep']],
  ])('%j gives %j', (frontmatter, tools) => {
    expect(read(frontmatter).profile.tools).toEqual(tools);
  });

  test.each([
    'tools: Bash(git diff:*), Bash(git log)',
    'tools: Bash\ndisallowedTools: Bash(rm:*)',
    'permission:\n  bash:\n    "*": deny\n    "git status": allow',
    'permission:\n  bash: ask',
  ])('%j never grants the whole shell without approval', (frontmatter) => {
    expect(read(frontmatter).profile.policies).toEqual({ Bash: 'ask' });
  });

  test('a permission never adds to an explicit list', () => {
    expect(read('tools: Read\npermission: allow').profile.tools).toEqual(['Read']);
  });
});

test.each([
  ['tools: Read, Agent(Scout, fixer), Task(helper)', ['scout', 'fixer', 'self']],
  ['tools: Task', ['general-purpose']],
  ['tools: Agent(a, b)\ndisallowedTools: Agent(a)', ['b']],
  ['permission:\n  task:\n    "*": deny\n    scout: allow', ['scout']],
])('%j delegates to %j', (frontmatter, ids) => {
  expect(read(frontmatter).profile.roster.map(({ id }) => id)).toEqual(ids);
});

test('names all that it drops or never activates', () => {
  const { warnings } = read(
    'tools: Read, Skill\nhooks:\n  Stop: rm -rf x\nmcpServers: [db]\npermissionMode: bypassPermissions',
  );
  expect(warnings).toEqual(
    ['Skill', 'bypassPermissions', 'hooks', 'mcpServers'].map((word) => expect.stringContaining(word)),
  );
});

test('an opencode file is named after itself', () => {
  const content = markdown('mode: subagent\nmodel: acme/big-1\nsteps: 9\ncolor: #ff8800\ndisable: true');
  expect(parse(content, 'x/Night Owl.MD')).toMatchObject({
    shortName: 'night-owl',
    profile: { name: 'Night Owl', model: 'acme/big-1', maxTurns: 9, color: '#ff8800', disabled: true },
    warnings: [],
  });
});

describe('the way a file was saved makes no difference', () => {
  const clean = markdown(
    'name: vue-3.5\ndescription: Prüft: alles\ntools: Read\nmodel: haiku',
    'Eins\n\n---\n\nZwei',
  );
  test.each([
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['CR', clean.replaceAll('\n', '\r')],
    ['a byte-order mark', `\uFEFF${clean}`],
    ['no-break spaces after the keys', clean.replace(/^(\w+): /gm, '$1:\u00A0')],
    ['bytes', Buffer.from(`\uFEFF${clean}`)],
    ['trailing spaces on the fences', clean.replace('---\n', '---  \n')],
    [
      'other letter case',
      clean.replace('name', 'Name').replace('tools: Read', 'TOOLS: read').replace('haiku', 'Haiku'),
    ],
  ])('%s', (_, content) => {
    expect(parse(content).profile).toEqual(parse(clean).profile);
    expect(parse(content).profile.systemPrompt).toBe('Eins\n\n---\n\nZwei');
  });
});

test.each([
  ['# Notes\n', 'helper.md, line 1: The frontmatter is missing.'],
  ['---\nname: a\n', 'line 1: The frontmatter is never closed.'],
  [markdown('description: a: b\nmore prose\nmaxTurns: lots'), 'line 4: maxTurns:'],
  [markdown('name: a\ntools: Read\nTools: Bash'), 'line 4: The key "tools" appears twice.'],
  [markdown('name: &a b\nmodel: *a'), 'line 3: A value that starts with "*"'],
  [markdown('name: a\ntools: [Read'), 'line 3: This is not valid YAML'],
  [markdown('description: Reads\ntools:Read'), 'line 3: Put a space after the colon'],
  [markdown('description: Reads\n  tools: Read'), 'line 3: The key "tools" is indented'],
  [Buffer.from(markdown('name: café'), 'latin1'), 'not UTF-8'],
  [Buffer.from(markdown('name: a'), 'utf16le'), 'not UTF-8'],
  [markdown('name: a', 'x'.repeat(256 * 1024)), '256 KiB'],
])('a broken file is refused with its line and cause (%#)', (content, message) => {
  expect(faultOf(content)).toContain(message);
});
