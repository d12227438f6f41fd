import { useQuery } from '@tanstack/react-query';
import { errorCode, useTRPCClient } from '@/components/api/trpc';

/** Who is signed in, on pages where `null`, for nobody, is an ordinary answer. */
export function useVisitor() {
  const client = useTRPCClient();
  return useQuery({
    queryKey: ['visitor'],
    // Teams are joined and left on other pages, so an earlier answer is of no use.
    gcTime: 0,
    queryFn: () =>
      client.account.me.query().catch((error: unknown) => {
        if (errorCode(error) !== 'UNAUTHORIZED') throw error;
        return null;
      }),
  });
}
