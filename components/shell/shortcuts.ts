type KeyPress = Pick<KeyboardEvent, 'key' | 'ctrlKey' | 'metaKey' | 'altKey' | 'shiftKey'>;

/** A key press as shortcuts spell it: `k`, `?`, `shift+j`, `mod+enter`. */
export function spellKey({ key, ctrlKey, metaKey, altKey, shiftKey }: KeyPress): string {
  // Symbols need Shift or AltGr on some layouts and not on others, so only the symbol counts.
  const isSymbol = /^[^a-z]$/i.test(key);
  if (isSymbol && altKey) return key;
  const modifiers = [(ctrlKey || metaKey) && 'mod', altKey && 'alt', shiftKey && !isSymbol && 'shift'];
  return [...modifiers.filter(Boolean), key.toLowerCase()].join('+');
}

/** A two-key sequence beats a single key, and a later command an earlier one. */
export function findByShortcut<Command extends { shortcut?: string }>(
  commands: readonly Command[],
  key: string,
  previousKey: string | undefined,
): Command | undefined {
  const find = (keys: string) => commands.findLast(({ shortcut }) => shortcut === keys);
  return (previousKey ? find(`${previousKey} ${key}`) : undefined) ?? find(key);
}
