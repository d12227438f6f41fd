import { expect, test } from 'vitest';
import { describeModel, fromFields, toFields, withListedFigures } from './model-fields';

test.each([
  { id: 'unknown' },
  { id: 'free', prices: { input: 0, output: 0 } },
  {
    id: 'full',
    contextWindow: 200_000,
    maxOutputTokens: 8192,
    prices: { input: 3, output: 0.15, cacheRead: 1e-7 },
  },
])('the model $id passes through its form unchanged', (model) => {
  expect(fromFields(toFields(model))).toEqual({ model });
});

test('figures are read as people copy them, and an empty one stays unknown', () => {
  expect(
    fromFields({ id: 'm', contextWindow: ' 128,000 ', input: '$.5', output: '2', cacheRead: ' ' }),
  ).toEqual({
    model: { id: 'm', contextWindow: 128_000, prices: { input: 0.5, output: 2 } },
  });
});

test.each([
  [{ input: '1' }, 'Give both'],
  [{ cacheRead: '1' }, 'Give both'],
  [{ input: '1,250', output: '2' }, 'Input price must be'],
  [{ input: '1', output: '-2' }, 'Output price must be'],
  [{ contextWindow: '128.000' }, 'Context window must be'],
  [{ contextWindow: '0' }, 'Context window must be'],
])('%j is refused', (fields, problem) => {
  expect(fromFields({ id: 'm', ...fields })).toEqual({ problem: expect.stringContaining(problem) });
});

test('a listing updates what it knows and leaves the rest', () => {
  const typed = [{ id: 'a', contextWindow: '1', input: '2', output: '3' }, { id: 'b' }];
  expect(withListedFigures(typed, [{ id: 'a', contextWindow: 9 }, { id: 'c' }])).toEqual([
    { id: 'a', contextWindow: '9', input: '2', output: '3' },
    { id: 'b' },
  ]);
});

test('an unknown price is told apart from a free model', () => {
  expect(describeModel({ id: 'a' })).toBe('Window unknown · price unknown');
  expect(describeModel({ id: 'a', contextWindow: 8000, prices: { input: 0, output: 0 } })).toBe(
    '8K window · $0.00 in, $0.00 out',
  );
});
