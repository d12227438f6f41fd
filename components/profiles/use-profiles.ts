import { useQuery } from '@tanstack/react-query';
import { useQueryState } from 'nuqs';
import { type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { scopeOf, shortNameOf } from '@/server/protocol/profile';

export type ProfileList = RouterOutputs['profile']['list'];
export type ProfileSummary = ProfileList['profiles'][number];
export type ProfileDetails = RouterOutputs['profile']['get'];

/** The project whose workspace profiles are on show. It travels in the URL from page to page. */
export function useProjectId(): string | undefined {
  return useQueryState('project')[0] || undefined;
}

export function useProfiles(projectId: string | undefined) {
  return useQuery(useTRPC().profile.list.queryOptions({ projectId }));
}

export function useRefreshProfiles() {
  return useRefresh(useTRPC().profile.pathFilter());
}

export function useProfileLinks() {
  const team = useTeam();
  const project = useProjectId();
  function href(path: string, parameters: Record<string, string | undefined> = {}) {
    const given = Object.entries({ project, ...parameters }).flatMap(([key, value]) =>
      value ? [[key, value]] : [],
    );
    return team.href(given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path);
  }
  return {
    list: href('/profiles'),
    create: (from?: string) => href('/profiles/new', { from }),
    profile: (canonicalId: string, projectId = project) =>
      href(`/profiles/${scopeOf(canonicalId)}/${encodeURIComponent(shortNameOf(canonicalId))}`, {
        project: projectId,
      }),
    session: (profile: string) => href('/sessions/new', { profile }),
  };
}
