'use client';

import { skipToken, useMutation, useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useQueryState } from 'nuqs';
import { useState } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { Callout } from '@/components/ui/callout';
import { Page, PageHeader } from '@/components/ui/page';
import { QueryState } from '@/components/ui/states';
import { LIMITS } from '@/server/protocol/limits';
import { DEFAULT_PROFILE, type Profile, profileSchema } from '@/server/protocol/profile';
import { ProfileEditor } from './editor/profile-editor';
import { BackToProfiles } from './labels';
import { ScopeField } from './scope-select';
import { type ProfileDetails, useProfileLinks, useProjectId, useRefreshProfiles } from './use-profiles';

const BLANK: Profile = {
  ...profileSchema.omit({ name: true }).parse({ tools: ['Read', 'Glob', 'Grep', 'ListDirectory'] }),
  name: '',
};

function cloneOf({ id, profile, delegates }: ProfileDetails): Profile {
  // The coordinator's roster is computed, so its clone starts with what that holds today.
  const roster =
    id === DEFAULT_PROFILE
      ? delegates.slice(0, LIMITS.rosterEntries).map((each) => ({ id: each }))
      : profile.roster;
  return { ...profile, name: `${profile.name}-copy`, roster };
}

export function NewProfilePage() {
  const canManage = useTeam().can('profiles:manage');
  const [from] = useQueryState('from');
  const projectId = useProjectId();
  const source = useQuery(useTRPC().profile.get.queryOptions(from ? { id: from, projectId } : skipToken));
  return (
    <Page>
      <BackToProfiles />
      <PageHeader title="New profile" description={from && `Cloned from ${from}.`} />
      {!canManage ? (
        <Callout>Only admins can create profiles.</Callout>
      ) : from ? (
        <QueryState query={source}>
          {(details) => <Creator key={from} from={from} profile={cloneOf(details)} />}
        </QueryState>
      ) : (
        <Creator profile={BLANK} />
      )}
    </Page>
  );
}

function Creator({ from, profile }: { from?: string; profile: Profile }) {
  const router = useRouter();
  const links = useProfileLinks();
  const [projectId, setProjectId] = useState(useProjectId());
  const refresh = useRefreshProfiles();
  const create = useMutation(
    useTRPC().profile.create.mutationOptions({ ...refresh, meta: { inlineError: true } }),
  );
  return (
    <ProfileEditor
      draftKey={links.create(from)}
      saved={{ profile, version: 0 }}
      projectId={projectId}
      scopeField={<ScopeField projectId={projectId} onChange={setProjectId} />}
      onSave={async (edit) => {
        const { canonicalId } = await create.mutateAsync({ profile: edit.profile, projectId });
        router.replace(links.profile(canonicalId, projectId));
        return 1;
      }}
    />
  );
}
