import { expect, test } from 'vitest';
import { z } from 'zod';
import { ROUTES } from '../routes';
import { openApiDocument } from './document';
import { OPERATIONS } from './operations';

test('every route is described, and nothing else', () => {
  expect(Object.values(OPERATIONS).flatMap(Object.keys).sort()).toEqual(
    ROUTES.map(({ method, path }) => `${method} ${path}`).sort(),
  );
});

test('a published schema takes the short and long forms that the route takes, and checks list items', () => {
  const { paths } = openApiDocument();
  expect(JSON.stringify(paths)).not.toContain('$defs');
  const schema = z.fromJSONSchema(paths['/agents'].post.requestBody.content['application/json'].schema);
  const takes = (fields) => schema.safeParse({ name: 'A', model: 'default', ...fields }).success;
  const tool = { type: 'custom', name: 'look', input_schema: { type: 'object' } };

  expect([{}, { model: { id: 'm', effort: 'low' } }, { tools: [tool] }].map(takes)).toEqual([
    true,
    true,
    true,
  ]);
  expect([{ model: 1 }, { tools: [{ ...tool, name: 'a b' }] }].map(takes)).toEqual([false, false]);
});
