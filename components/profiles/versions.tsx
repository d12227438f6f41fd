'use client';

import { useInfiniteQuery, useMutation } from '@tanstack/react-query';
import { parseAsInteger, useQueryState } from 'nuqs';
import { type ReactNode, useState } from 'react';
import { toast } from 'sonner';
import { type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { editLines } from '@/components/session/model/edit-lines';
import { Badge } from '@/components/ui/badge';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Select } from '@/components/ui/input';
import { Card } from '@/components/ui/page';
import { RelativeTime } from '@/components/ui/relative-time';
import { QueryState } from '@/components/ui/states';
import { type ProfileDetails, useRefreshProfiles } from './use-profiles';

type Version = RouterOutputs['profile']['versions']['versions'][number];

export function Versions({
  details: { id, version: latest },
  canRestore,
}: {
  details: ProfileDetails;
  canRestore: boolean;
}) {
  const trpc = useTRPC();
  const [selected, select] = useQueryState('version', parseAsInteger);
  const history = useInfiniteQuery(
    trpc.profile.versions.infiniteQueryOptions({ id }, { getNextPageParam: (page) => page.nextCursor }),
  );
  const refresh = useRefreshProfiles();
  const restore = useMutation(
    trpc.profile.update.mutationOptions({
      onSettled: refresh.onSuccess,
      onSuccess({ version }) {
        toast.success(
          version === latest ? 'The latest version is already the same' : `Restored as version ${version}`,
        );
        select(null);
      },
    }),
  );

  return (
    <QueryState query={history}>
      {({ pages }) => {
        const versions = pages.flatMap((page) => page.versions);
        const shown = versions.find(({ version }) => version === selected) ?? versions[0];
        return (
          <div className="grid items-start gap-4 md:grid-cols-[13rem_minmax(0,1fr)]">
            <div className="flex min-w-0 gap-0.5 max-md:overflow-x-auto md:flex-col">
              {versions.map(({ version, authorName, savedAt }) => (
                <button
                  key={version}
                  type="button"
                  aria-current={version === shown?.version}
                  className="shrink-0 rounded-md px-2.5 py-1.5 text-left -outline-offset-2 hover:bg-sidebar aria-[current=true]:bg-muted"
                  onClick={() => select(version)}
                >
                  <span className="flex items-center gap-2 font-medium">
                    Version {version} {version === latest && <Badge tone="primary">Latest</Badge>}
                  </span>
                  <span className="block truncate text-muted-foreground text-xs">
                    {authorName}, <RelativeTime at={savedAt} />
                  </span>
                </button>
              ))}
              {history.hasNextPage && (
                <Button
                  variant="ghost"
                  loading={history.isFetchingNextPage}
                  onClick={() => history.fetchNextPage()}
                >
                  Show older
                </Button>
              )}
            </div>
            {shown && (
              <Comparison key={shown.version} shown={shown} versions={versions}>
                {canRestore && shown.version !== latest && (
                  <Button
                    loading={restore.isPending}
                    onClick={() => restore.mutate({ id, version: latest, profile: shown.profile })}
                  >
                    Restore this version
                  </Button>
                )}
              </Comparison>
            )}
          </div>
        );
      }}
    </QueryState>
  );
}

const LINES = {
  context: { sign: ' ', Tag: 'span', look: '' },
  added: { sign: '+', Tag: 'ins', look: 'bg-success-soft text-success' },
  deleted: { sign: '−', Tag: 'del', look: 'bg-danger-soft text-danger' },
} as const;

function Comparison({
  shown,
  versions,
  children,
}: {
  shown: Version;
  versions: Version[];
  children: ReactNode;
}) {
  const [baseVersion, setBaseVersion] = useState(shown.version - 1);
  const base = versions.find(({ version }) => version === baseVersion);
  const lines = editLines((base ?? shown).yaml, shown.yaml);
  return (
    <Card className="min-w-0 overflow-hidden">
      <div className="flex min-h-12 flex-wrap items-center gap-2 border-b bg-sidebar px-3 py-2">
        <h2 className="mr-auto font-medium">Version {shown.version}</h2>
        {versions.length > 1 && (
          <Select
            aria-label="Compare with"
            value={base?.version ?? 0}
            onChange={(event) => setBaseVersion(Number(event.target.value))}
          >
            <option value={0}>No comparison</option>
            {versions
              .filter((other) => other !== shown)
              .map(({ version }) => (
                <option key={version} value={version}>
                  Changes from version {version}
                </option>
              ))}
          </Select>
        )}
        {children}
      </div>
      <code className="block py-2 text-xs leading-5">
        {lines.map(({ kind, text }, index) => {
          const { sign, Tag, look } = LINES[kind];
          return (
            <Tag key={index} className={cn('flex gap-2 whitespace-pre-wrap px-3 no-underline', look)}>
              <span aria-hidden className="select-none whitespace-pre">
                {sign}
              </span>
              <span className="wrap-anywhere min-w-0">{text}</span>
            </Tag>
          );
        })}
      </code>
    </Card>
  );
}
