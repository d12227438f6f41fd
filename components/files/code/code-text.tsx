import { memo } from 'react';
import type { Token } from './use-highlighting';
import { visibleLine } from './visible-text';

export const CODE = 'font-mono text-xs leading-5 [font-variant-ligatures:none] [tab-size:4]';
export const LINE_NUMBER = 'select-none pr-2 text-right text-muted-foreground tabular-nums';
export const WRAPPED = 'wrap-anywhere min-w-0 whitespace-pre-wrap';

export const CodeText = memo(function CodeText({ text, tokens }: { text: string; tokens?: Token[] }) {
  if (!tokens) return visibleLine(text);
  return tokens.map(({ content, offset, color }) => (
    <span key={offset} style={{ color }}>
      {content}
    </span>
  ));
});
