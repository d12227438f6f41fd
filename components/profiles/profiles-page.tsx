'use client';

import { Download, Plus, SearchX, Upload } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { parseAsStringLiteral, useQueryState } from 'nuqs';
import { useDeferredValue, useMemo, useRef, useState } from 'react';
import { useTeam } from '@/components/api/use-team';
import { useCommands } from '@/components/shell/commands';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { formatCount } from '@/components/ui/format';
import { Input, Select } from '@/components/ui/input';
import { Card, Page, PageHeader } from '@/components/ui/page';
import { EmptyState, QueryState } from '@/components/ui/states';
import { SegmentedControl } from '@/components/ui/tabs';
import { SCOPES } from '@/server/protocol/profile';
import { DelegationChart } from './chart/delegation-chart';
import { ImportDialog } from './import/import-dialog';
import { SCOPE_LABELS, Warnings } from './labels';
import { ProfileTable } from './profile-table';
import { ProjectSelect, useProjects } from './scope-select';
import { searchProfiles } from './search';
import { useExport } from './use-export';
import { type ProfileList, useProfileLinks, useProfiles } from './use-profiles';

const VIEWS = [
  { value: 'list', label: 'List' },
  { value: 'chart', label: 'Chart' },
] as const;
const viewParser = parseAsStringLiteral(['list', 'chart']).withDefault('list');

export function ProfilesPage() {
  const canManage = useTeam().can('profiles:manage');
  const links = useProfileLinks();
  const router = useRouter();
  const [project, setProject] = useQueryState('project');
  const [search, setSearch] = useQueryState('q', { defaultValue: '' });
  const [scope, setScope] = useQueryState('scope', { defaultValue: '' });
  const [view, setView] = useQueryState('view', viewParser);
  const [isImporting, setIsImporting] = useState(false);
  const searchBox = useRef<HTMLInputElement>(null);
  const projectId = project || undefined;
  const hasProjects = useProjects().length > 0;
  const list = useProfiles(projectId);
  const exporting = useExport();

  const query = useDeferredValue(search);
  const matches = useMemo(
    () => searchProfiles(list.data?.profiles ?? [], query).filter((match) => !scope || match.scope === scope),
    [list.data, query, scope],
  );
  const ownIds = matches.filter((match) => match.scope !== 'builtin').map(({ id }) => id);

  const group = 'Profiles';
  useCommands([
    { group, label: 'Search profiles', shortcut: '/', run: () => searchBox.current?.focus() },
    { group, label: 'New profile', icon: Plus, disabled: !canManage, run: () => router.push(links.create()) },
    { group, label: 'Import profiles', icon: Upload, disabled: !canManage, run: () => setIsImporting(true) },
  ]);

  const actions = (
    <>
      {ownIds.length > 0 && (
        <Button loading={exporting.isPending} onClick={() => exporting.mutate(ownIds)}>
          <Download />
          Export {ownIds.length}
        </Button>
      )}
      {canManage && (
        <>
          <Button onClick={() => setIsImporting(true)}>
            <Upload />
            Import
          </Button>
          <Button variant="primary" asChild>
            <Link href={links.create()}>
              <Plus />
              New profile
            </Link>
          </Button>
        </>
      )}
    </>
  );

  return (
    <Page width="wide">
      <PageHeader
        title="Profiles"
        description="The agents that your team can run, and who may delegate to whom."
        actions={actions}
      />
      <div className="flex flex-col gap-3">
        <div className="flex flex-wrap items-center gap-2">
          <Input
            ref={searchBox}
            type="search"
            aria-label="Search profiles"
            placeholder="Search by name, description or tool"
            className="sm:w-72"
            value={search}
            onChange={(event) => setSearch(event.target.value)}
          />
          <Select
            aria-label="Filter by scope"
            className="flex-1 basis-0 sm:w-32 sm:flex-none"
            value={scope}
            onChange={(event) => setScope(event.target.value)}
          >
            <option value="">All scopes</option>
            {SCOPES.map((each) => (
              <option key={each} value={each}>
                {SCOPE_LABELS[each]}
              </option>
            ))}
          </Select>
          {hasProjects && (
            <ProjectSelect
              aria-label="Project"
              className="flex-1 basis-0 sm:w-44 sm:flex-none"
              noProject="No project"
              projectId={projectId}
              onChange={(id) => setProject(id ?? null)}
            />
          )}
          <p role="status" className="mr-auto px-1 text-muted-foreground tabular-nums max-sm:sr-only">
            {list.data && formatCount(matches.length, 'profile')}
          </p>
          <SegmentedControl
            label="View"
            options={VIEWS}
            value={view}
            onValueChange={(value) => setView(value)}
          />
        </div>
        <QueryState query={list}>
          {({ profiles, brokenFiles }) => (
            <>
              <BrokenFiles files={brokenFiles} />
              {matches.length === 0 ? (
                <Card>
                  <EmptyState
                    icon={SearchX}
                    title="No profile matches"
                    action={
                      <Button onClick={() => Promise.all([setSearch(''), setScope('')])}>
                        Show all profiles
                      </Button>
                    }
                  />
                </Card>
              ) : view === 'list' ? (
                <ProfileTable profiles={matches} />
              ) : (
                <DelegationChart profiles={profiles} matches={matches} />
              )}
            </>
          )}
        </QueryState>
      </div>
      {isImporting && <ImportDialog onClose={() => setIsImporting(false)} />}
    </Page>
  );
}

function BrokenFiles({ files }: { files: ProfileList['brokenFiles'] }) {
  if (files.length === 0) return null;
  return (
    <Callout tone="warning">
      <details open={files.length <= 3}>
        <summary className="font-medium">
          {formatCount(files.length, 'file')} in the repository cannot be used
        </summary>
        <Warnings warnings={files.map(({ error }) => error.message)} />
      </details>
    </Callout>
  );
}
