'use client';

import { yaml } from '@codemirror/lang-yaml';
import CodeMirror, { Decoration, EditorView, Prec } from '@uiw/react-codemirror';
import { useMemo } from 'react';
import { useTheme } from '@/components/shell/theme';
import type { Fault } from '../labels';

const SETUP = {
  foldGutter: false,
  autocompletion: false,
  highlightActiveLine: false,
  highlightActiveLineGutter: false,
};

const EXTENSIONS = [
  yaml(),
  EditorView.lineWrapping,
  EditorView.contentAttributes.of({ 'aria-label': 'Profile as YAML' }),
  Prec.highest(
    EditorView.theme({
      '&': { backgroundColor: 'var(--card)', color: 'var(--foreground)' },
      '&.cm-focused': { outline: 'none' },
      '.cm-scroller': { fontFamily: 'inherit', fontVariantLigatures: 'none', lineHeight: '1.25rem' },
      '.cm-content': { padding: '0.5rem 0', minHeight: '20rem' },
      '.cm-gutters': { backgroundColor: 'var(--sidebar)', color: 'var(--muted-foreground)', border: 'none' },
      '.cm-lineNumbers .cm-gutterElement': { padding: '0 0.625rem' },
    }),
  ),
];

function markFault(line: number, cause: string) {
  const attributes = { 'data-fault': cause };
  const look =
    'bg-danger-soft after:block after:font-sans after:text-danger after:content-[attr(data-fault)]';
  return EditorView.decorations.compute(['doc'], ({ doc }) =>
    Decoration.set(
      Decoration.line({ attributes, class: look }).range(doc.line(Math.min(line, doc.lines)).from),
    ),
  );
}

interface Props {
  value: string;
  /** Without it, the text is read-only. */
  onChange?(value: string): void;
  fault?: Fault;
}

export function YamlEditor({ value, onChange, fault }: Props) {
  const { resolvedTheme } = useTheme();
  const { line, cause } = fault ?? {};
  const extensions = useMemo(
    () => (line && cause ? [...EXTENSIONS, markFault(line, cause)] : EXTENSIONS),
    [line, cause],
  );
  return (
    <CodeMirror
      className="overflow-hidden rounded-lg border border-input font-mono text-xs outline-primary -outline-offset-1 focus-within:outline-2"
      value={value}
      onChange={onChange}
      readOnly={!onChange}
      theme={resolvedTheme === 'dark' ? 'dark' : 'light'}
      basicSetup={SETUP}
      extensions={extensions}
      // Tab must leave the editor, for those with no mouse.
      indentWithTab={false}
    />
  );
}
