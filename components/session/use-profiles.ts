import { useQuery } from '@tanstack/react-query';
import { useTRPC } from '@/components/api/trpc';
import type { Member } from './context';

/** The profiles that can run in this session, by their short names. None until they are loaded. */
export function useProfiles({ projectId }: Member, enabled = true) {
  const { data } = useQuery(useTRPC().profile.list.queryOptions({ projectId }, { enabled }));
  return (data?.profiles ?? [])
    .filter(({ shadowedBy, unavailable }) => !shadowedBy && !unavailable)
    .map(({ shortName, canonicalId, description }) => ({ name: shortName, canonicalId, description }));
}
