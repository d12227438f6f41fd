import { expect, test } from 'vitest';
import { separateToken } from './sources';
import { passwordOf } from './tokens';

test.each([
  ['secret@', undefined, 'secret'],
  ['me:secr%65t@', '', 'me:secret'],
  ['secret:x-oauth-basic@', undefined, 'secret:x-oauth-basic'],
  ['me@', 'secret', 'me:secret'],
  ['me:old@', 'you:secret', 'you:secret'],
])('%s in a URL, with the token %s, is stored as %s', (credentials, given, stored) => {
  const { url, token } = separateToken({ url: `https://${credentials}example.com/app.git`, token: given });
  expect([url, token, passwordOf(token)]).toEqual(['https://example.com/app.git', stored, 'secret']);
});
