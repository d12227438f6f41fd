import { expect, test } from 'vitest';
import { findByShortcut, spellKey } from './shortcuts';

test.each([
  [{ key: 'k', metaKey: true }, 'mod+k'],
  [{ key: 'Enter', ctrlKey: true }, 'mod+enter'],
  [{ key: 'J', shiftKey: true }, 'shift+j'],
  [{ key: 'J' }, 'j'],
  [{ key: '?', shiftKey: true }, '?'],
  [{ key: '\\', ctrlKey: true, altKey: true }, '\\'],
])('%j is spelled %s', (press, spelling) => {
  expect(spellKey(press)).toBe(spelling);
});

test('a sequence beats a single key, which still works after a stray one', () => {
  const commands = [{ shortcut: 'g s' }, { shortcut: 's' }];
  expect(findByShortcut(commands, 's', 'g')).toBe(commands[0]);
  expect(findByShortcut(commands, 's', 'x')).toBe(commands[1]);
  expect(findByShortcut(commands, 'g', undefined)).toBeUndefined();
});
