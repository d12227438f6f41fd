import { expect, test } from 'vitest';
import { anchorKey, anchorOf, reviewMessage } from './comments';

const added = (newNumber, text) => ({ kind: 'added', newNumber, text });

test('a review is one message, in file order, that quotes each line and skips empty comments', () => {
  const comments = [
    { ...anchorOf('b.js', added(10, '  say(`hi`);')), text: 'Use quotes. ' },
    { ...anchorOf('b.js', added(2, '')), text: 'Drop this.' },
    { ...anchorOf('a\n.js', { kind: 'deleted', oldNumber: 3, text: 'old()' }), text: 'Keep this.' },
    { ...anchorOf('a.js', added(1, 'x')), text: ' ' },
  ];
  expect(reviewMessage('abcdef0123', 'Close.', comments).split('\n\n')).toEqual([
    'I reviewed your changes at abcdef0. Please revise them.',
    'Close.',
    '`a\\n.js`, removed line 3:\n> `old()`',
    'Keep this.',
    '`b.js`, line 2:',
    'Drop this.',
    '`b.js`, line 10:\n> `` say(`hi`); ``',
    'Use quotes.',
  ]);
});

test('a comment does not stick to another line that takes its number', () => {
  expect(anchorKey(anchorOf('a', added(1, 'before')))).not.toBe(anchorKey(anchorOf('a', added(1, 'after'))));
});
