'use client';

import { QueryClientProvider } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { createQueryClient } from './query-client';
import { createClient, TRPCProvider } from './trpc';

interface Props {
  teamId?: string;
  children: ReactNode;
}

/** Each team gets a client and a cache of its own, so one team's data never shows under another's name. */
export function ApiProvider(props: Props) {
  return <Clients key={props.teamId} {...props} />;
}

function Clients({ teamId, children }: Props) {
  const [queryClient] = useState(createQueryClient);
  const [trpcClient] = useState(() => createClient(teamId));
  return (
    <QueryClientProvider client={queryClient}>
      <TRPCProvider queryClient={queryClient} trpcClient={trpcClient}>
        {children}
      </TRPCProvider>
    </QueryClientProvider>
  );
}
