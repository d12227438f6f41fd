import { expect, test } from 'vitest';
import { localUrl } from './sign-in-flow';

const ORIGIN = 'https://deputree.example';

test('signing in leads back to a page of this site', () => {
  expect(localUrl('/t/team_1/inbox?tab=all', ORIGIN)).toBe(`${ORIGIN}/t/team_1/inbox?tab=all`);
});

test.each([
  'https://other.example/',
  '//other.example',
  '/\\other.example',
  '/\t/other.example',
  'javascript:void(0)',
  `blob:${ORIGIN}/1`,
  'http://',
])('signing in never leads to %j', (next) => {
  expect(localUrl(next, ORIGIN)).toBe(`${ORIGIN}/`);
});
