import { createTRPCClient, httpBatchLink, httpLink, isTRPCClientError, splitLink } from '@trpc/client';
import type { inferRouterInputs, inferRouterOutputs } from '@trpc/server';
import { createTRPCContext } from '@trpc/tanstack-react-query';
import type { AppRouter } from '@/server/api/trpc/root';
import { TEAM_HEADER } from '@/server/protocol/accounts';

export type RouterInputs = inferRouterInputs<AppRouter>;
export type RouterOutputs = inferRouterOutputs<AppRouter>;

export const { TRPCProvider, useTRPC, useTRPCClient } = createTRPCContext<AppRouter>();

export function createClient(teamId: string | undefined) {
  const options = {
    url: '/api/trpc',
    headers: teamId ? { [TEAM_HEADER]: teamId } : {},
    // Inputs travel in the body, where no length overflows a URL and no token reaches a proxy's log.
    methodOverride: 'POST' as const,
  };
  return createTRPCClient<AppRouter>({
    links: [
      splitLink({
        // A slow mutation, such as a merge, must not hold up another's answer.
        condition: ({ type }) => type === 'mutation',
        true: httpLink(options),
        false: httpBatchLink({ ...options, maxItems: 10 }),
      }),
    ],
  });
}

/** The server's reason for refusing a call. A call that never reached it has none. */
export function errorCode(error: unknown) {
  return isTRPCClientError<AppRouter>(error) ? error.data?.code : undefined;
}

export function errorMessage(error: unknown): string {
  if (isTRPCClientError(error) && !error.data) return 'The server cannot be reached. Try again in a moment.';
  return error instanceof Error ? error.message : 'Something went wrong.';
}
