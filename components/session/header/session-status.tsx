'use client';

import { WifiOff } from 'lucide-react';
import { Badge } from '@/components/ui/badge';
import { StatusIcon } from '@/components/ui/status-icon';
import { useStoreValue } from '../context';

/** While the socket is down the status may be out of date, so that is said in its place. */
export function SessionStatus() {
  const status = useStoreValue(({ tree }) => tree.state.status);
  const isInterrupted = useStoreValue(({ connection }) => connection === 'interrupted');
  return (
    <span role="status" aria-label="Session status" className="flex shrink-0 text-muted-foreground">
      {isInterrupted ? (
        <Badge tone="warning">
          <WifiOff />
          Reconnecting…
        </Badge>
      ) : (
        <StatusIcon status={status} withLabel />
      )}
    </span>
  );
}
