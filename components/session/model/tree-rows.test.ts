import { expect, test } from 'vitest';
import { NO_USAGE } from '@/server/protocol/usage';
import { activityOf } from './activity';
import { ACTOR, newLog } from './testing/log';
import { flattenTree, moveByKey, subtreeOf, usageOf } from './tree-rows';

function family() {
  const log = newLog();
  log.addThread('first', 'root');
  log.addThread('second', 'root');
  log.addThread('grandchild', 'first', 'Mend the Parser');
  return { log, threads: () => log.tree.snapshot().threads };
}

const ids = (rows) => rows.map(({ thread }) => thread.id);

test('puts each thread under its parent, and hides what is folded', () => {
  const threads = family().threads();
  expect(ids(flattenTree(threads, new Set()))).toEqual(['root', 'first', 'grandchild', 'second']);
  expect(ids(flattenTree(threads, new Set(['first'])))).toEqual(['root', 'first', 'second']);
});

test('a search shows its matches with their ancestors, even inside a fold', () => {
  const threads = family().threads();
  expect(ids(flattenTree(threads, new Set(['root']), ' parser'))).toEqual(['root', 'first', 'grandchild']);
  expect(flattenTree(threads, new Set(), 'nothing of the kind')).toEqual([]);
});

test.each([
  [1, 'ArrowDown', { select: 'grandchild' }],
  [0, 'ArrowUp', undefined],
  [1, 'ArrowLeft', { toggle: 'first' }],
  [2, 'ArrowLeft', { select: 'first' }],
  [1, 'ArrowRight', { select: 'grandchild' }],
  [3, 'ArrowRight', undefined],
  [0, 'End', { select: 'second' }],
])('at row %i, %s gives %o', (index, key, move) => {
  expect(moveByKey(flattenTree(family().threads(), new Set()), index, key)).toEqual(move);
});

test("a subtree's usage counts descendants and not siblings", () => {
  const { log, threads } = family();
  for (const [id, input] of Object.entries({ root: 1, first: 10, second: 100, grandchild: 1000 })) {
    log.reply('', { usage: { ...NO_USAGE, input } }, id);
  }
  expect(usageOf(subtreeOf(threads(), 'first')).input).toBe(1010);
});

test('says what a thread is doing at each step of a turn', () => {
  const log = newLog();
  const steps = [
    () => {},
    () => log.add({ type: 'turn.started' }),
    () => log.reply('', { calls: [{ id: 'call_1', name: 'Bash', arguments: '{"command":"npm test"}' }] }),
    () => log.add({ type: 'call.asked', callId: 'call_1', ask: { kind: 'approval' } }),
    () => log.add({ type: 'thread.interrupted', actor: ACTOR, isTarget: true }),
  ];
  const activities = steps.map((step) => {
    step();
    return activityOf(log.tree.coordinator);
  });
  expect(activities).toEqual([
    'Not started',
    'Thinking',
    'Bash npm test',
    'Needs approval for Bash',
    'Stopped',
  ]);
});
