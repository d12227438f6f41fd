import fc from 'fast-check';
import { expect, test } from 'vitest';
import { declare, toolName } from './declare';

test('a plain name is kept', () => {
  expect(toolName('git_hub', 'read-issue')).toBe('mcp__git_hub__read-issue');
});

test('any names give distinct tool names that every provider accepts', () => {
  const name = fc.string({
    unit: fc.constantFrom('a', '_', '__', '.', ' ', 'é', 'b'.repeat(30)),
    minLength: 1,
  });
  fc.assert(
    fc.property(
      fc.uniqueArray(fc.tuple(name, name), { selector: (pair) => JSON.stringify(pair) }),
      (pairs) => {
        const names = pairs.map(([server, tool]) => toolName(server, tool));
        for (const each of names) expect(each).toMatch(/^mcp__[\w-]{1,59}$/);
        expect(new Set(names).size).toBe(pairs.length);
      },
    ),
    { seed: 1 },
  );
});

test('alternatives at the top of a schema move into the description', () => {
  const inputSchema = { $schema: 'draft', type: 'object', anyOf: [{ required: ['id'] }] };
  expect(declare('db', { name: 'get', description: 'Gets.', inputSchema })).toEqual({
    name: 'mcp__db__get',
    description: 'Gets.\n\nThe arguments must also match: {"anyOf":[{"required":["id"]}]}',
    parameters: { type: 'object', properties: {} },
  });
});
