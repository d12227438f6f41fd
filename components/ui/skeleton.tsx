import { cn } from './cn';

export function Skeleton({ className }: { className?: string }) {
  return <div aria-hidden className={cn('h-4 rounded-md bg-muted motion-safe:animate-pulse', className)} />;
}

export function SkeletonRows() {
  return (
    <div role="status" aria-label="Loading" className="space-y-2">
      <Skeleton className="h-9" />
      <Skeleton className="h-9" />
      <Skeleton className="h-9 w-2/3" />
    </div>
  );
}
