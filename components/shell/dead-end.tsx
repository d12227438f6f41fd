'use client';

import type { ComponentProps } from 'react';
import { Button } from '@/components/ui/button';
import { EmptyState } from '@/components/ui/states';

/** A whole page that cannot be shown, with a way back to the start. */
export function DeadEnd({ action, ...state }: ComponentProps<typeof EmptyState>) {
  const actions = (
    <>
      {action}
      <Button asChild>
        <a href="/">Go to the start</a>
      </Button>
    </>
  );
  return (
    <main className="pt-[20dvh]">
      <EmptyState {...state} action={actions} />
    </main>
  );
}
