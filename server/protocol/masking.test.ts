import { expect, it } from 'vitest';
import { mask, StreamMask } from './masking';

const ID = 'key-id-0123456789';
const WHOLE = `${ID}:and-its-secret-part`;

it('masks the whole of a secret that starts with another, in any order', () => {
  expect(mask(`${WHOLE} ${ID}`, [ID, WHOLE])).toBe('[secret] [secret]');
});

it('never cuts a streamed secret whose end looks like its start', () => {
  const masker = new StreamMask(['sk-0123456789-sk']);
  expect(['a sk-0123456789-sk', ' b'].map((piece) => masker.add(piece)).join('')).toBe('a [secret] b');
});

it('holds back a streamed secret while it may still grow into a longer one', () => {
  const masker = new StreamMask([ID, WHOLE]);
  expect([...`a ${WHOLE} b ${ID} c`].map((piece) => masker.add(piece)).join('')).toBe(
    'a [secret] b [secret] c',
  );
});
