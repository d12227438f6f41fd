import type { ComponentProps } from 'react';
import { cn } from './cn';

/** Holds a plain `<thead>` and `<tbody>` with `Th` and `Td` cells, and scrolls sideways where it must. */
export function Table({ label, className, ...props }: ComponentProps<'table'> & { label: string }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: a keyboard must be able to scroll it
    <section aria-label={label} tabIndex={0} className="relative overflow-x-auto rounded-lg border bg-card">
      <table
        aria-label={label}
        className={cn('w-full text-left [&_tbody_tr]:border-t', className)}
        {...props}
      />
    </section>
  );
}

const NUMERIC = 'whitespace-nowrap text-right tabular-nums';

export function Th({ numeric, className, ...props }: ComponentProps<'th'> & { numeric?: boolean }) {
  return (
    <th
      scope="col"
      className={cn(
        'h-8 whitespace-nowrap bg-muted/50 px-3 font-medium text-muted-foreground text-xs',
        numeric && NUMERIC,
        className,
      )}
      {...props}
    />
  );
}

export function Td({ numeric, className, ...props }: ComponentProps<'td'> & { numeric?: boolean }) {
  return <td className={cn('h-10 px-3 py-1.5', numeric && NUMERIC, className)} {...props} />;
}

/** The heading of a column of buttons. */
export function ActionsTh() {
  return (
    <Th className="w-px">
      <span className="sr-only">Actions</span>
    </Th>
  );
}
