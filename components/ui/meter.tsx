import { cn } from './cn';

interface Props {
  label: string;
  value: number;
  max: number;
  className?: string;
}

/** How much of a limit is used. It warns from 80%; put the numbers beside it. */
export function Meter({ label, value, max, className }: Props) {
  const share = max > 0 ? Math.min(1, value / max) : 1;
  const colour = share >= 1 ? 'bg-danger' : share >= 0.8 ? 'bg-warning' : 'bg-primary';
  return (
    // biome-ignore lint/a11y/useSemanticElements: browsers give <meter> no common way to be styled
    <span
      role="meter"
      aria-label={label}
      aria-valuenow={Math.round(share * 100)}
      className={cn('block h-1.5 overflow-hidden rounded-full bg-selected', className)}
    >
      <span className={cn('block h-full rounded-full', colour)} style={{ width: `${share * 100}%` }} />
    </span>
  );
}
