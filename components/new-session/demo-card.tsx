'use client';

import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { useTRPC } from '@/components/api/trpc';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/page';
import { useOpenSession } from './use-open-session';

export function DemoCard({ isPrimary }: { isPrimary: boolean }) {
  const start = useMutation(useTRPC().dashboard.startDemo.mutationOptions({ onSuccess: useOpenSession() }));
  return (
    <Card className="flex flex-wrap items-center gap-x-6 gap-y-3 bg-sidebar p-4">
      <div className="min-w-0 flex-1 basis-64 space-y-1">
        <h2 className="flex flex-wrap items-center gap-2 font-semibold text-base">
          See a crew at work
          <Badge tone="primary">Scripted, needs no model</Badge>
        </h2>
        <p className="text-muted-foreground">
          A script stands in for the model. Everything else is real: three levels of agents fix a sample
          repository on their own branches, and leave you one change request to review.
        </p>
      </div>
      <Button
        variant={isPrimary ? 'primary' : 'secondary'}
        loading={start.isPending || start.isSuccess}
        onClick={() => start.mutate()}
      >
        <Play />
        Try the demo
      </Button>
    </Card>
  );
}
