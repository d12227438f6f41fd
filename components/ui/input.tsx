'use client';

import { ChevronDown } from 'lucide-react';
import type { ComponentProps } from 'react';
import { cn } from './cn';
import { useFieldControl } from './field';

// Below 16 px, phones zoom in on a focused control.
const CONTROL =
  'w-full min-w-0 rounded-md border border-input bg-card px-2.5 text-sm placeholder:text-muted-foreground focus-visible:-outline-offset-1 disabled:cursor-not-allowed disabled:opacity-60 aria-invalid:border-danger pointer-coarse:text-lg';

export function Input({ className, ...props }: ComponentProps<'input'>) {
  return <input {...useFieldControl()} className={cn(CONTROL, 'h-8', className)} {...props} />;
}

export function Textarea({ className, ...props }: ComponentProps<'textarea'>) {
  return <textarea {...useFieldControl()} className={cn(CONTROL, 'min-h-20 py-1.5', className)} {...props} />;
}

/** The browser's own select, with `<option>` children. `className` sizes it. */
export function Select({ className, ...props }: ComponentProps<'select'>) {
  return (
    <span className={cn('relative inline-flex h-8 min-w-0 items-center', className)}>
      <select
        {...useFieldControl()}
        className={cn(CONTROL, 'h-full appearance-none truncate pr-7')}
        {...props}
      />
      <ChevronDown className="pointer-events-none absolute right-2 size-3.5 text-muted-foreground" />
    </span>
  );
}
