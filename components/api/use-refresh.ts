import { type QueryFilters, useQueryClient } from '@tanstack/react-query';

/** Mutation options that reload the matching queries, or all of them, before the mutation counts as done. */
export function useRefresh(filters?: QueryFilters) {
  const queryClient = useQueryClient();
  return { onSuccess: () => queryClient.invalidateQueries(filters) };
}
