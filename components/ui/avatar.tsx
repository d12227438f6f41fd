import { cn } from './cn';

/** A name's first letter. The name itself belongs beside it. */
export function Avatar({ name, className }: { name: string; className?: string }) {
  return (
    <span
      aria-hidden
      className={cn(
        'inline-flex size-5 shrink-0 select-none items-center justify-center rounded-full bg-selected font-semibold text-2xs text-foreground uppercase',
        className,
      )}
    >
      {[...name][0]}
    </span>
  );
}
