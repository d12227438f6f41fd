import { MutationCache, QueryCache, QueryClient } from '@tanstack/react-query';
import { toast } from 'sonner';
import { errorCode, errorMessage } from './trpc';

declare module '@tanstack/react-query' {
  interface Register {
    /** A failed mutation shows a toast, unless it has an `onError` or says that it shows the error inline. */
    mutationMeta: { inlineError?: boolean };
  }
}

const RETRIES = 2;

function signInIfSignedOut(error: unknown): void {
  const { pathname, search } = window.location;
  // Outside a team's pages, being signed out is an ordinary state.
  if (errorCode(error) !== 'UNAUTHORIZED' || !pathname.startsWith('/t/')) return;
  window.location.assign(`/sign-in?${new URLSearchParams({ next: pathname + search })}`);
}

export function createQueryClient(): QueryClient {
  return new QueryClient({
    queryCache: new QueryCache({ onError: signInIfSignedOut }),
    mutationCache: new MutationCache({
      onError(error, _input, _result, { options, meta }) {
        signInIfSignedOut(error);
        if (!options.onError && !meta?.inlineError) toast.error(errorMessage(error));
      },
    }),
    // The server may well be on this machine, so the browser's idea of being offline says nothing.
    defaultOptions: {
      queries: {
        networkMode: 'always',
        retry: (failures, error) => failures < RETRIES && errorCode(error) === undefined,
      },
      mutations: { networkMode: 'always' },
    },
  });
}
