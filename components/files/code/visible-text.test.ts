import { expect, test } from 'vitest';
import { visibleLine, visibleText } from './visible-text';

test('characters that hide or reorder text are spelled out', () => {
  expect(visibleText('a\u202etxt.exe\n\té')).toBe('a⟨U+202E⟩txt.exe⟨U+000A⟩\té');
});

test('a line loses its carriage return, and says how much of it is cut', () => {
  expect(visibleLine('a\r')).toBe('a');
  expect(visibleLine('x'.repeat(5200))).toBe(`${'x'.repeat(4000)} … and 1,200 more characters`);
});
