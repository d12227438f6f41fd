'use client';

import { createContext, type ReactNode, use, useId } from 'react';
import { cn } from './cn';

const FieldContext = createContext<{ id?: string; 'aria-describedby'?: string; 'aria-invalid'?: true }>({});

/** The attributes that tie a control to the label, hint and error of the `Field` around it. */
export function useFieldControl() {
  return use(FieldContext);
}

interface Props {
  label: ReactNode;
  hint?: ReactNode;
  error?: ReactNode;
  className?: string;
  /** One Input, Textarea or Select. */
  children: ReactNode;
}

export function Field({ label, hint, error, className, children }: Props) {
  const id = useId();
  const noteId = error || hint ? `${id}-note` : undefined;
  return (
    <div className={cn('flex min-w-0 flex-col gap-1.5', className)}>
      <label htmlFor={id} className="font-medium text-sm">
        {label}
      </label>
      <FieldContext value={{ id, 'aria-describedby': noteId, 'aria-invalid': error ? true : undefined }}>
        {children}
      </FieldContext>
      {noteId && (
        <p
          id={noteId}
          role={error ? 'alert' : undefined}
          className={cn('text-xs', error ? 'text-danger' : 'text-muted-foreground')}
        >
          {error || hint}
        </p>
      )}
    </div>
  );
}
