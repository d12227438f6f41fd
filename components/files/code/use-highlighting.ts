import { useEffect, useReducer } from 'react';
import { visibleLine } from './visible-text';

const SLICE_MS = 12;
const MOST_LINES = 10_000;

export interface CodeLine {
  text: string;
}

export interface Token {
  content: string;
  offset: number;
  color?: string;
}

const highlighted = new WeakMap<CodeLine, Token[]>();

/** Undefined until the line's turn has come, and in a language that has no grammar. */
export function tokensOf(line: CodeLine): Token[] | undefined {
  return highlighted.get(line);
}

/** Colours runs of consecutive lines in slices short enough not to stall scrolling, and renders after each. */
export function useHighlighting(path: string, passages: CodeLine[][]): void {
  const [, render] = useReducer((count: number) => count + 1, 0);
  useEffect(() => {
    const unmounted = new AbortController();
    // Without its grammar, as when the server is away, the code is still there to read.
    highlight(path, passages, unmounted.signal, render).catch(() => undefined);
    return () => unmounted.abort();
  }, [path, passages]);
}

async function highlight(path: string, passages: CodeLine[][], signal: AbortSignal, render: () => void) {
  const open = passages.filter((lines) => !lines.every(tokensOf));
  const newTokenizer = open.length > 0 && (await (await import('./syntax')).loadSyntax(path));
  if (!newTokenizer) return;
  let sliceEnd = 0;
  for (const lines of open) {
    const tokenizer = newTokenizer();
    for (const line of lines.slice(0, MOST_LINES)) {
      if (performance.now() > sliceEnd) {
        render();
        await new Promise((resolve) => setTimeout(resolve));
        sliceEnd = performance.now() + SLICE_MS;
      }
      if (signal.aborted) return;
      const { stable } = await tokenizer.enqueue(`${visibleLine(line.text)}\n`);
      highlighted.set(
        line,
        stable.filter(({ content }) => content !== '\n'),
      );
    }
  }
  render();
}
