import { expect, test } from 'vitest';
import { completionsFor, parseEntry } from './slash';

const PROFILES = [
  { name: 'research', description: '' },
  { name: 'Code Reviewer', description: '' },
];
const completed = (text) => completionsFor(text, PROFILES).map((completion) => completion.text);

test.each([
  ['/agents\n', { kind: 'agents' }],
  ['/subagent research Find it\nand more', { kind: 'subagent', name: 'research', text: 'Find it\nand more' }],
  ['/subagent "Code Reviewer" Look', { kind: 'subagent', name: 'Code Reviewer', text: 'Look' }],
  ['/subagent research', { kind: 'incomplete' }],
  ['/subagent', { kind: 'incomplete' }],
  ['/etc/hosts is wrong', { kind: 'message', text: '/etc/hosts is wrong' }],
  ['/subagents are useful', { kind: 'message' }],
])('reads %j', (text, entry) => {
  expect(parseEntry(text)).toMatchObject(entry);
});

test('completes commands, then profile names, and then keeps out of the way', () => {
  expect(completed('/')).toEqual(['/subagent ', '/agents']);
  expect(completed('/agents')).toEqual([]);
  expect(completed('/subagent rev')).toEqual(['/subagent "Code Reviewer" ']);
  expect(completed('/subagent research ')).toEqual([]);
});
