'use client';

import { CircleAlert } from 'lucide-react';
import { DeadEnd } from '@/components/shell/dead-end';
import { Button } from '@/components/ui/button';

export default function AppError() {
  return (
    <DeadEnd
      icon={CircleAlert}
      title="Something went wrong"
      description="This page failed. Your sessions run on the server, and are not affected."
      action={
        <Button variant="primary" onClick={() => window.location.reload()}>
          Reload
        </Button>
      }
    />
  );
}
