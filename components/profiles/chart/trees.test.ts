import { expect, test } from 'vitest';
import { forestOf } from './trees';

const draw = ({ id, children, isRepeat }) =>
  `${id}${isRepeat ? '…' : ''}${children.length ? `(${children.map(draw).join(' ')})` : ''}`;
const chartOf = (rosters) =>
  forestOf(Object.entries(rosters).map(([canonicalId, delegates]) => ({ canonicalId, delegates }))).map(draw);

test('a shared delegate is opened once, nearest the root', () => {
  const rosters = { 'builtin/coordinator': ['a', 'b', 'c'], b: ['c'], a: ['b', 'c'], c: ['d'], d: [] };
  expect(chartOf(rosters)).toEqual(['a(b(c…) c(d))']);
});

test('a cycle is drawn, and ends', () => {
  expect(chartOf({ a: ['b'], b: ['a'] })).toEqual(['a(b(a…))']);
});
