'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { Archive, Copy, Download, Play } from 'lucide-react';
import Link from 'next/link';
import { useParams, useRouter } from 'next/navigation';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { toast } from 'sonner';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { Badge } from '@/components/ui/badge';
import { Button, IconButton } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Page, PageHeader } from '@/components/ui/page';
import { QueryState } from '@/components/ui/states';
import { Tabs, TabsContent, TabsList, TabsTrigger } from '@/components/ui/tabs';
import { DEFAULT_PROFILE } from '@/server/protocol/profile';
import { ProfileChart } from './chart/delegation-chart';
import { ProfileEditor } from './editor/profile-editor';
import { BackToProfiles, ProfileLink, SCOPE_LABELS, StateBadges, Warnings } from './labels';
import { ProfileFacts } from './profile-facts';
import { useExport } from './use-export';
import {
  type ProfileDetails,
  useProfileLinks,
  useProfiles,
  useProjectId,
  useRefreshProfiles,
} from './use-profiles';
import { Versions } from './versions';

const tabParser = parseAsStringLiteral(['definition', 'delegation', 'versions']).withDefault('definition');

const isStored = ({ id, canonicalId }: ProfileDetails) => id !== canonicalId;

export function ProfilePage() {
  const { scope, name } = useParams<{ scope: string; name: string }>();
  const input = { id: `${scope}/${decodeURIComponent(name)}`, projectId: useProjectId() };
  const details = useQuery(useTRPC().profile.get.queryOptions(input));
  return (
    <Page>
      <BackToProfiles />
      <QueryState query={details}>{(data) => <Details key={data.id} details={data} />}</QueryState>
    </Page>
  );
}

function Details({ details }: { details: ProfileDetails }) {
  const { id, canonicalId, name, version, scope } = details;
  const trpc = useTRPC();
  const projectId = useProjectId();
  const list = useProfiles(projectId);
  const [tab, setTab] = useQueryState('tab', tabParser);
  const canEdit = useTeam().can('profiles:manage') && isStored(details);
  const refresh = useRefreshProfiles();
  const update = useMutation(
    trpc.profile.update.mutationOptions({ onSettled: refresh.onSuccess, meta: { inlineError: true } }),
  );

  const facts = (
    <span className="mt-1 flex flex-wrap items-center gap-2">
      <code className="text-xs">{canonicalId}</code>
      <Badge>{SCOPE_LABELS[scope]}</Badge>
      {isStored(details) && <Badge>Version {version}</Badge>}
      <StateBadges profile={details} />
    </span>
  );
  return (
    <>
      <PageHeader
        title={name}
        description={facts}
        actions={<Actions details={details} canEdit={canEdit} />}
      />
      <Notices details={details} />
      <Tabs
        value={tab}
        onValueChange={(value) => setTab(tabParser.parse(value))}
        className="flex flex-col gap-5"
      >
        <TabsList>
          <TabsTrigger value="definition">Definition</TabsTrigger>
          <TabsTrigger value="delegation">Delegation</TabsTrigger>
          {isStored(details) && <TabsTrigger value="versions">Versions</TabsTrigger>}
        </TabsList>
        <TabsContent value="definition">
          {canEdit ? (
            <ProfileEditor
              draftKey={id}
              saved={details}
              canonicalId={canonicalId}
              projectId={scope === 'workspace' ? projectId : undefined}
              onSave={async (edit) => {
                const result = await update.mutateAsync({ id, ...edit });
                toast.success(`Saved as version ${result.version}`);
                return result.version;
              }}
            />
          ) : (
            <ProfileFacts details={details} />
          )}
        </TabsContent>
        <TabsContent value="delegation">
          <QueryState query={list}>
            {({ profiles }) => <ProfileChart profiles={profiles} id={canonicalId} />}
          </QueryState>
        </TabsContent>
        <TabsContent value="versions">
          {isStored(details) && <Versions details={details} canRestore={canEdit} />}
        </TabsContent>
      </Tabs>
    </>
  );
}

function Notices({ details: { unavailable, shadowedBy, shortName, warnings } }: { details: ProfileDetails }) {
  return (
    <div className="flex flex-col gap-2 empty:hidden">
      {unavailable && (
        <Callout tone="warning" title="This profile cannot run, and is left out of rosters">
          {unavailable}
        </Callout>
      )}
      {shadowedBy && (
        <Callout>
          The short name {shortName} stands for{' '}
          <ProfileLink id={shadowedBy} className="link">
            {shadowedBy}
          </ProfileLink>
          . This profile still runs under its full id.
        </Callout>
      )}
      {warnings.length > 0 && (
        <Callout tone="warning">
          <Warnings warnings={warnings} />
        </Callout>
      )}
    </div>
  );
}

function Actions({ details, canEdit }: { details: ProfileDetails; canEdit: boolean }) {
  const team = useTeam();
  const links = useProfileLinks();
  const exporting = useExport();
  return (
    <>
      {canEdit && <ArchiveButton details={details} />}
      <IconButton label="Export as YAML" onClick={() => exporting.mutate([details.id])}>
        <Download />
      </IconButton>
      {team.can('profiles:manage') && (
        <Button asChild>
          <Link href={links.create(details.canonicalId)}>
            <Copy />
            Clone
          </Link>
        </Button>
      )}
      {team.can('sessions:run') && !details.unavailable && (
        <Button variant="primary" asChild>
          <Link href={links.session(details.canonicalId)}>
            <Play />
            Try this profile
          </Link>
        </Button>
      )}
    </>
  );
}

function ArchiveButton({ details: { id, canonicalId, name } }: { details: ProfileDetails }) {
  const router = useRouter();
  const links = useProfileLinks();
  const refresh = useRefreshProfiles();
  const archive = useMutation(useTRPC().profile.archive.mutationOptions(refresh));
  const callers = useProfiles(useProjectId()).data?.profiles.filter(
    (profile) => profile.id !== DEFAULT_PROFILE && profile.delegates.includes(canonicalId),
  );
  return (
    <ConfirmDialog
      trigger={
        <IconButton label="Archive">
          <Archive />
        </IconButton>
      }
      title={`Archive ${name}?`}
      description="New sessions can no longer use it, and this cannot be undone. Sessions that already use it go on."
      confirmLabel="Archive"
      danger
      onConfirm={async () => {
        await archive.mutateAsync({ id });
        toast.success(`Archived ${name}`);
        router.push(links.list);
      }}
    >
      {callers?.length ? (
        <Callout tone="warning">
          These lose it as a delegate: {callers.map((caller) => caller.name).join(', ')}.
        </Callout>
      ) : undefined}
    </ConfirmDialog>
  );
}
