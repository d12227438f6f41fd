import { expect, test } from 'vitest';
import { formatCost, formatDuration, formatRelative, formatTokens } from './format';

test.each([
  [0, 0, '$0.00'],
  [0.004, 0, '<$0.01'],
  [1234.5, 0, '$1,234.50'],
  [0, 1, 'Unknown'],
  [2, 1, '≥ $2.00'],
])('a cost of %d with %d unpriced calls shows as %s', (cost, unpricedCalls, shown) => {
  expect(formatCost({ cost, unpricedCalls })).toBe(shown);
});

test('amounts move on to the next unit at its boundary', () => {
  expect([999, 12_345, 999_999].map(formatTokens)).toEqual(['999', '12.3K', '1M']);
  expect([-5, 999, 59_999, 60_000, 3_600_000].map(formatDuration)).toEqual([
    '0ms',
    '999ms',
    '59s',
    '1m 0s',
    '1h 0m',
  ]);
});

test('times are told from now, in both directions', () => {
  const minutesAhead = [0.5, -5, -59.9, -23.9 * 60, 7 * 24 * 60 - 1];
  expect(minutesAhead.map((minutes) => formatRelative(minutes * 60_000, 0))).toEqual([
    'just now',
    '5m ago',
    '1h ago',
    '1d ago',
    'in 7d',
  ]);
});
