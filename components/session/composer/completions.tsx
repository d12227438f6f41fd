'use client';

import { cn } from '@/components/ui/cn';
import type { Completion } from '../model/slash';
import { reveal } from '../reveal';

interface Props {
  id: string;
  completions: Completion[];
  index: number;
  onChoose(text: string): void;
}

/** The composer keeps the focus, and takes the keys for this list. */
export function Completions({ id, completions, index, onChoose }: Props) {
  return (
    <div
      id={id}
      role="listbox"
      aria-label="Suggestions"
      className="absolute inset-x-0 bottom-full z-10 mb-1.5 max-h-64 overflow-y-auto rounded-lg border bg-popover p-1 shadow-overlay"
    >
      {completions.map(({ text, label, description }, position) => (
        <div
          key={text}
          id={`${id}-${position}`}
          ref={position === index ? reveal : undefined}
          role="option"
          aria-selected={position === index}
          tabIndex={-1}
          onMouseDown={(event) => {
            event.preventDefault();
            onChoose(text);
          }}
          className={cn(
            'flex h-8 cursor-pointer items-center gap-3 rounded-md px-2',
            position === index ? 'bg-selected' : 'hover:bg-muted',
          )}
        >
          <span className="max-w-2/3 shrink-0 truncate font-medium">{label}</span>
          <span className="truncate text-muted-foreground">{description}</span>
        </div>
      ))}
    </div>
  );
}
