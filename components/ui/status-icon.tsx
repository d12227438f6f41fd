import { Archive, CircleAlert, CircleCheck, CirclePause, LoaderCircle } from 'lucide-react';
import type { ThreadStatus } from '@/server/protocol/events';
import { cn } from './cn';

/** Each status has a shape and a word of its own, so that none rests on colour. */
export const STATUSES = {
  running: { label: 'Running', icon: LoaderCircle, look: 'text-primary motion-safe:animate-spin' },
  waiting: { label: 'Waiting', icon: CircleAlert, look: 'text-warning' },
  held: { label: 'Held', icon: CirclePause, look: 'text-danger' },
  idle: { label: 'Idle', icon: CircleCheck, look: 'text-muted-foreground' },
  archived: { label: 'Archived', icon: Archive, look: 'text-muted-foreground' },
} satisfies Record<ThreadStatus, unknown>;

interface Props {
  status: ThreadStatus;
  /** Writes the status beside the icon. */
  withLabel?: boolean;
  className?: string;
}

export function StatusIcon({ status, withLabel, className }: Props) {
  const { label, icon: Icon, look } = STATUSES[status];
  if (!withLabel) return <Icon role="img" aria-label={label} className={cn(look, className)} />;
  return (
    <span className={cn('inline-flex items-center gap-1.5', className)}>
      <Icon className={look} />
      {label}
    </span>
  );
}
