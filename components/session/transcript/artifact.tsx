'use client';

import { useQuery } from '@tanstack/react-query';
import { Skeleton } from '@/components/ui/skeleton';
import { QueryState } from '@/components/ui/states';
import { useViewer } from '../context';

/** An artifact never changes. `keepMs` is how long it stays in memory once nothing shows it. */
export function useArtifact(id: string, keepMs = 0) {
  const { store } = useViewer();
  return useQuery({
    queryKey: ['artifact', id],
    queryFn: () => store.source.artifact(id),
    staleTime: Infinity,
    gcTime: keepMs,
  });
}

/** Rows come and go with scrolling, and should not fetch their picture each time. */
const KEEP_PICTURE_MS = 60_000;

/** An artifact that holds a data URL. */
export function Picture({ id, alt, className }: { id: string; alt: string; className?: string }) {
  return (
    <QueryState
      query={useArtifact(id, KEEP_PICTURE_MS)}
      loading={<Skeleton className="h-56 w-full max-w-sm" />}
    >
      {(url) => <img src={url} alt={alt} className={className} />}
    </QueryState>
  );
}
