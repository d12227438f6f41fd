'use client';

import type { ComponentProps } from 'react';
import { errorMessage } from '@/components/api/trpc';
import { Callout } from './callout';
import { cn } from './cn';

interface Props extends Omit<ComponentProps<'form'>, 'onSubmit'> {
  /** `text` reads a control by its `name`, for forms that keep no state. */
  onSubmit(text: (name: string) => string): void;
}

/** A column of fields. */
export function Form({ onSubmit, className, ...props }: Props) {
  return (
    <form
      // If it is sent before the page's scripts have run, no password lands in the URL.
      method="post"
      className={cn('flex flex-col gap-4', className)}
      onSubmit={(event) => {
        event.preventDefault();
        // React would pass the event from a dialog's form on to a form around its trigger.
        event.stopPropagation();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => String(data.get(name) ?? ''));
      }}
      {...props}
    />
  );
}

/** Shows a mutation's error in place. Give the mutation `meta: { inlineError: true }`, or it also toasts. */
export function FormError({ error }: { error: unknown }) {
  return error ? <FormResult tone="danger">{errorMessage(error)}</FormResult> : null;
}

const reveal = (element: HTMLElement | null) => void element?.scrollIntoView({ block: 'nearest' });

/** A callout that scrolls into view when it appears, since a form can be taller than its dialog. */
export function FormResult(props: ComponentProps<typeof Callout>) {
  return (
    <div ref={reveal}>
      <Callout {...props} />
    </div>
  );
}
