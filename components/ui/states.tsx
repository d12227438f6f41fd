'use client';

import { CircleAlert, type LucideIcon, SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { errorCode, errorMessage } from '@/components/api/trpc';
import { Button } from './button';
import { cn } from './cn';
import { SkeletonRows } from './skeleton';

interface EmptyStateProps {
  icon: LucideIcon;
  title: string;
  description?: ReactNode;
  action?: ReactNode;
  className?: string;
}

export function EmptyState({ icon: Icon, title, description, action, className }: EmptyStateProps) {
  return (
    <div className={cn('flex flex-col items-center justify-center px-6 py-12 text-center', className)}>
      <span className="mb-3 flex size-9 items-center justify-center rounded-lg border bg-muted/50 text-muted-foreground">
        <Icon />
      </span>
      <p className="font-medium text-base">{title}</p>
      {description && <div className="wrap-anywhere mt-1 max-w-sm text-muted-foreground">{description}</div>}
      {action && <div className="mt-4 flex flex-wrap justify-center gap-2">{action}</div>}
    </div>
  );
}

interface ErrorStateProps {
  error: unknown;
  onRetry?(): unknown;
  className?: string;
}

export function ErrorState({ error, onRetry, className }: ErrorStateProps) {
  const isMissing = errorCode(error) === 'NOT_FOUND';
  return (
    <div role="alert" className={className}>
      <EmptyState
        icon={isMissing ? SearchX : CircleAlert}
        title={isMissing ? 'Not found' : 'This could not be loaded'}
        description={errorMessage(error)}
        action={onRetry && !isMissing && <Button onClick={() => onRetry()}>Try again</Button>}
      />
    </div>
  );
}

interface QueryStateProps<Data> {
  query: { data: Data | undefined; error: unknown; refetch(): unknown };
  loading?: ReactNode;
  children(data: Data): ReactNode;
}

/** A query's data, or its loading or error state. Data stays on show when a refresh fails. */
export function QueryState<Data>({ query, loading = <SkeletonRows />, children }: QueryStateProps<Data>) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <ErrorState error={query.error} onRetry={query.refetch} /> : loading;
}
