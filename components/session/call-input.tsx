'use client';

import { type ReactNode, useMemo, useState } from 'react';
import { cn } from '@/components/ui/cn';
import { formatCount } from '@/components/ui/format';
import { parseArguments } from '@/server/protocol/call-input';
import { editLines } from './model/edit-lines';

const FIRST_LINES = 300;

const LINE_LOOKS = {
  context: { sign: ' ', look: '' },
  added: { sign: '+', look: 'bg-success-soft' },
  deleted: { sign: '−', look: 'bg-danger-soft' },
};

/** Code or output, which scrolls once it is long. */
export function CodeBox({ className, children }: { className?: string; children: ReactNode }) {
  return (
    <div
      // biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard
      tabIndex={0}
      className={cn(
        'wrap-anywhere max-h-72 overflow-y-auto whitespace-pre-wrap px-3 py-2 font-mono text-xs leading-5 -outline-offset-2 [font-variant-ligatures:none]',
        className,
      )}
    >
      {children}
    </div>
  );
}

function EditDiff({ before, after }: { before: string; after: string }) {
  const lines = useMemo(() => editLines(before, after), [before, after]);
  const [limit, setLimit] = useState(FIRST_LINES);
  return (
    <CodeBox className="px-0">
      {lines.slice(0, limit).map(({ kind, text }, index) => (
        <div key={index} className={cn('flex gap-2 px-3', LINE_LOOKS[kind].look)}>
          <span className="select-none text-muted-foreground">{LINE_LOOKS[kind].sign}</span>
          <span className="min-w-0">{text}</span>
        </div>
      ))}
      {lines.length > limit && (
        <button type="button" className="link mx-3 mt-1 font-sans" onClick={() => setLimit(limit * 4)}>
          Show more ({formatCount(lines.length - limit, 'line')} left)
        </button>
      )}
    </CodeBox>
  );
}

interface CallInputProps {
  tool: string;
  json: string;
  /** A path that the caller already shows in full. */
  shownPath?: string;
}

/** A call's arguments in the form that suits its tool. None is left out, since approvals rest on them. */
export function CallInput({ tool, json, shownPath }: CallInputProps) {
  const input = useMemo(() => parseArguments(json), [json]);
  if (!input) return <CodeBox>{json}</CodeBox>;
  const { main, rest } = split(tool, input);
  const fields = Object.entries(rest).filter(([name, value]) => name !== 'file_path' || value !== shownPath);
  return (
    <>
      {fields.length > 0 && (
        <CodeBox className={main && 'pb-0'}>
          {fields.map(([name, value]) => (
            <div key={name}>
              <span className="text-muted-foreground">{name}: </span>
              {typeof value === 'string' ? value : JSON.stringify(value, null, 2)}
            </div>
          ))}
        </CodeBox>
      )}
      {main}
    </>
  );
}

function split(tool: string, input: Record<string, unknown>) {
  if (tool === 'Bash' && typeof input.command === 'string') {
    const { command, ...rest } = input;
    const main = (
      <CodeBox>
        <span className="select-none text-muted-foreground">$ </span>
        {command}
      </CodeBox>
    );
    return { main, rest };
  }
  if (tool === 'Write' && typeof input.content === 'string') {
    const { content, ...rest } = input;
    return { main: <EditDiff before="" after={content} />, rest };
  }
  if (tool === 'Edit' && typeof input.old_string === 'string' && typeof input.new_string === 'string') {
    const { old_string, new_string, ...rest } = input;
    return { main: <EditDiff before={old_string} after={new_string} />, rest };
  }
  return { rest: input };
}
