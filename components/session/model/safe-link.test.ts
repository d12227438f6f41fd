import { expect, test } from 'vitest';
import { safeLink } from './safe-link';

test.each([
  'javascript:alert(1)',
  ' JaVa\tScript:alert(1)',
  'data:text/html,x',
  '/api/auth/signout',
  '//example.com',
  'src/a.ts',
])('%j leads nowhere', (href) => expect(safeLink(href)).toBeUndefined());

test.each(['https://example.com/a?b#c', 'mailto:someone@example.com'])('%j is kept', (href) => {
  expect(safeLink(href)).toBe(href);
});
