import { expect, test } from 'vitest';
import { diffRows, hasMixedEndings, passagesOf } from './diff-rows';

const KINDS = { ' ': 'context', '+': 'added', '-': 'deleted' };
const hunk = (...lines) => ({ lines: lines.map((line) => ({ kind: KINDS[line[0]], text: line.slice(1) })) });

test('a split diff puts new lines beside those that they replace, and never across an unchanged one', () => {
  const [, ...rows] = diffRows([hunk('-a', '-b', '+A', ' c', '+d', ' e', '-f', '+F', '+G')], 'split');
  expect(rows.map(({ left, right }) => `${left?.text ?? '.'}${right?.text ?? '.'}`).join(' ')).toBe(
    'aA b. cc .d ee fF .G',
  );
});

test('each side of a hunk is highlighted by itself', () => {
  const passages = passagesOf([hunk(' a', '-b', '+c'), hunk(' d', '+e')]);
  expect(passages.map((lines) => lines.map(({ text }) => text).join(''))).toEqual(['ab', 'ac', 'de']);
});

test('line endings are pointed out only where they differ', () => {
  expect([hunk('-a\r', '+b\r'), hunk('-a\r', '+a')].map((each) => hasMixedEndings([each]))).toEqual([
    false,
    true,
  ]);
});
