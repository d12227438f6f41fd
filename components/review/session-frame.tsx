'use client';

import { useQuery } from '@tanstack/react-query';
import { ArrowLeft, CircleSlash } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { createContext, type ReactNode, use, useMemo } from 'react';
import { type RouterOutputs, useTRPC, useTRPCClient } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { useLiveStore, ViewerContext } from '@/components/session/context';
import { SessionStatus } from '@/components/session/header/session-status';
import { SessionStore } from '@/components/session/model/store';
import { Opening, READ_ONCE } from '@/components/session/opening';
import { queryFor } from '@/components/session/selection';
import { memberSource } from '@/components/session/sources';
import { usePageTitle } from '@/components/session/use-page-title';
import { Badge } from '@/components/ui/badge';
import { IconButton } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { EmptyState, QueryState } from '@/components/ui/states';
import { TAB } from '@/components/ui/tabs';
import { can, type Permission } from '@/server/protocol/permissions';
import { found } from '@/server/protocol/refusal';

type Loaded = RouterOutputs['session']['get'];

interface Frame {
  session: Loaded['session'];
  sessionUrl: string;
  /** Takes a path under the session, such as `bundle`. */
  downloadUrl(path: string): string;
  /** False throughout in an archived session. */
  may(permission: Permission): boolean;
}

const FrameContext = createContext<Frame | undefined>(undefined);

export function useSessionFrame(): Frame {
  return found(use(FrameContext), 'The session');
}

interface Props {
  page: 'Changes' | 'Files';
  children: ReactNode;
}

/** Keeps a session live around the pages that show its work rather than its conversation. */
export function SessionFrame({ sessionId, ...props }: Props & { sessionId: string }) {
  const query = useQuery(useTRPC().session.get.queryOptions({ sessionId }, READ_ONCE));
  return (
    <QueryState query={query} loading={<Opening />}>
      {(loaded) => <LiveFrame {...props} loaded={loaded} />}
    </QueryState>
  );
}

function LiveFrame({ page, loaded: { session, snapshot }, children }: Props & { loaded: Loaded }) {
  const team = useTeam();
  const client = useTRPCClient();
  const router = useRouter();
  const { store, connection } = useLiveStore(
    () => new SessionStore(memberSource(client, team.id, session.id), snapshot),
  );
  const { id: teamId, role } = team;
  const sessionUrl = team.href(`/sessions/${session.id}`);
  const title = session.title || 'Untitled session';
  usePageTitle(`${page} · ${title}`);

  const frame = useMemo(
    (): Frame => ({
      session,
      sessionUrl,
      downloadUrl: (path) => `/api/download/${teamId}/sessions/${session.id}/${path}`,
      may: (permission) => !session.archivedAt && can(role, permission),
    }),
    [session, sessionUrl, teamId, role],
  );
  const viewer = useMemo(
    () => ({
      store,
      select: (threadId: string, seq?: number) => router.push(sessionUrl + queryFor(threadId, seq)),
    }),
    [store, router, sessionUrl],
  );

  if (connection === 'deleted' || connection === 'forbidden') {
    const description = 'It was deleted, or your place in the team has changed.';
    return (
      <EmptyState
        icon={CircleSlash}
        title="This session is gone"
        description={description}
        className="h-full"
      />
    );
  }
  return (
    <ViewerContext value={viewer}>
      <FrameContext value={frame}>
        <div className="flex h-full flex-col">
          <header className="flex h-12 shrink-0 items-center gap-2 border-b pr-4 pl-2">
            <IconButton label="Back to the conversation" asChild>
              <Link href={sessionUrl}>
                <ArrowLeft />
              </Link>
            </IconButton>
            <h1 className="truncate font-semibold text-base">{title}</h1>
            <div className="shrink-0 pl-1 max-sm:hidden">
              {session.archivedAt ? <Badge>Archived</Badge> : <SessionStatus />}
            </div>
            <nav aria-label="Session" className="ml-auto flex gap-4 pl-2">
              {(session.projectId ? ['Changes', 'Files'] : ['Files']).map((name) => (
                <Link
                  key={name}
                  href={`${sessionUrl}/${name.toLowerCase()}`}
                  aria-current={name === page ? 'page' : undefined}
                  className={cn(TAB, 'h-12')}
                >
                  {name}
                </Link>
              ))}
            </nav>
          </header>
          <div className="min-h-0 flex-1">{children}</div>
        </div>
      </FrameContext>
    </ViewerContext>
  );
}
