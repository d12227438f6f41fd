import { expect, test } from 'vitest';
import { editLines } from './edit-lines';

test('marks only the lines that changed, whatever the line ends', () => {
  expect(editLines('a\r\nb\r\nc', 'a\nB\nc\n')).toEqual([
    { kind: 'context', text: 'a' },
    { kind: 'deleted', text: 'b' },
    { kind: 'added', text: 'B' },
    { kind: 'context', text: 'c' },
  ]);
});

test('loses no line of an edit that is too large to align', () => {
  const numbered = (word) => Array.from({ length: 1000 }, (_, index) => `${word} ${index}`);
  const lines = editLines(numbered('old').join('\n'), numbered('new').join('\n'));
  expect(lines.map(({ text }) => text)).toEqual([...numbered('old'), ...numbered('new')]);
});
