import { getFiletypeFromFileName, getSharedHighlighter, registerCustomCSSVariableTheme } from '@pierre/diffs';

const THEME = 'deputree';

// The product's own colours, so that code follows the theme and keeps its contrast on a diff's tints.
registerCustomCSSVariableTheme(THEME, {
  foreground: 'var(--foreground)',
  'token-comment': 'var(--muted-foreground)',
  'token-punctuation': 'var(--muted-foreground)',
  'token-keyword': 'var(--danger)',
  'token-function': 'var(--primary)',
  'token-link': 'var(--primary)',
  'token-constant': 'var(--warning)',
  'token-string': 'var(--success)',
  'token-string-expression': 'var(--success)',
});

/** Resolves with a maker of tokenizers, each of which takes one passage line by line. */
export async function loadSyntax(path: string) {
  const lang = getFiletypeFromFileName(path.slice(path.lastIndexOf('/') + 1));
  if (lang === 'text') return undefined;
  // The engine in plain JavaScript, since the content security policy allows no WebAssembly.
  const highlighter = await getSharedHighlighter({
    themes: [THEME],
    langs: [lang],
    preferredHighlighter: 'shiki-js',
  });
  return () => highlighter.createStreamTokenizer({ lang, theme: THEME, tokenizeMaxLineLength: 500 });
}
