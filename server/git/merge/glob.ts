import picomatch from 'picomatch';

/** Any folders, any part of a name, a set of characters, or one character. */
const TOKEN = /(?<=^|\/)\*\*+(?:\/|$)|\*+|\[[!^]?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\\?./gsu;

/**
 * Matches a path against one of git's patterns. Patterns come from the repository, and as a regular
 * expression one with many stars could backtrack for hours, so all the ways to match advance together.
 */
export function matchesGlob(glob: string, path: string): boolean {
  const characters = [...path];
  // Whether the tokens so far can match the first 0, 1, 2… characters.
  let reached = [true, ...characters.map(() => false)];
  for (const { 0: token, index } of glob.matchAll(TOKEN)) {
    const before = reached;
    if (token.startsWith('*')) {
      const isWholeName = (glob[index - 1] ?? '/') === '/' && index + token.length === glob.length;
      const crossesFolders = token.endsWith('/') || (token.length > 1 && isWholeName);
      let isOpen = false;
      reached = before.map((matched, at) => {
        const afterSlash = characters[at - 1] === '/';
        isOpen = matched || (isOpen && (crossesFolders || !afterSlash));
        return matched || (isOpen && (afterSlash || !token.endsWith('/')));
      });
    } else {
      const accepts = characterTest(token);
      reached = [false, ...characters.map((character, at) => before[at] === true && accepts(character))];
    }
    if (!reached.includes(true)) return false;
  }
  return reached.at(-1) === true;
}

function characterTest(token: string): (character: string) => boolean {
  if (token === '?') return (character) => character !== '/';
  if (token.startsWith('[')) return picomatch(token, { dot: true, posix: true, windows: false });
  return (character) => character === token.replace(/^\\/, '');
}
