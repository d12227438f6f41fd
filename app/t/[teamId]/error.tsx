'use client';

import { ErrorState } from '@/components/ui/states';

export default function TeamError({ error }: { error: Error }) {
  return <ErrorState error={error} onRetry={() => window.location.reload()} className="mt-[20dvh]" />;
}
