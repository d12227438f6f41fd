'use client';

import { useQuery } from '@tanstack/react-query';
import { Lock, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useMemo } from 'react';
import { type RouterOutputs, useTRPC, useTRPCClient } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { useTeamChanges } from '@/components/live/use-team-changes';
import { Button } from '@/components/ui/button';
import { EmptyState, QueryState } from '@/components/ui/states';
import { can } from '@/server/protocol/permissions';
import { type Member, useLiveStore, ViewerContext } from './context';
import { Banners } from './header/banners';
import { SessionHeader } from './header/session-header';
import { SessionStore } from './model/store';
import { Opening, READ_ONCE } from './opening';
import { Panes } from './panes';
import { useSelection } from './selection';
import { memberSource } from './sources';

export function SessionPage({ sessionId }: { sessionId: string }) {
  const query = useQuery(useTRPC().session.get.queryOptions({ sessionId }, READ_ONCE));
  return (
    <QueryState query={query} loading={<Opening />}>
      {(loaded) => <LiveSession {...loaded} />}
    </QueryState>
  );
}

function LiveSession({ session: opened, snapshot, asks }: RouterOutputs['session']['get']) {
  const { id: sessionId, settings } = opened;
  const team = useTeam();
  const client = useTRPCClient();
  const selection = useSelection();
  const { store, connection } = useLiveStore(
    () => new SessionStore(memberSource(client, team.id, sessionId), snapshot, asks),
  );

  // The title and archiving are no part of the log, so they are read again on a hint.
  const record = useQuery(
    useTRPC().session.record.queryOptions({ sessionId }, { ...READ_ONCE, initialData: opened }),
  );
  useTeamChanges((ids) => void ((!ids || ids.includes(sessionId)) && record.refetch()));
  const session = record.data;

  const { role } = team;
  const { select } = selection;
  const teamUrl = team.href();
  const isArchived = session.archivedAt !== null;
  const viewer = useMemo(() => {
    const member: Member = {
      sessionId,
      projectId: settings.project?.id,
      teamUrl,
      sessionUrl: `${teamUrl}/sessions/${sessionId}`,
      may: (permission) => !isArchived && can(role, permission),
      mayRetry: can(role, 'sessions:run'),
    };
    return { store, select, member };
  }, [store, select, sessionId, settings, teamUrl, role, isArchived]);

  if (connection === 'deleted') {
    const back = (
      <Button asChild>
        <Link href={teamUrl}>Back to the sessions</Link>
      </Button>
    );
    return <EmptyState icon={Trash2} title="This session was deleted" action={back} className="h-full" />;
  }
  if (connection === 'forbidden') {
    const reload = <Button onClick={() => location.reload()}>Reload</Button>;
    return (
      <EmptyState
        icon={Lock}
        title="This session can no longer be shown"
        description="You were signed out, your place in the team has changed, or the session is gone."
        action={reload}
        className="h-full"
      />
    );
  }
  return (
    <ViewerContext value={viewer}>
      <div className="flex h-full flex-col">
        <SessionHeader session={session} member={viewer.member} />
        <Banners session={session} member={viewer.member} />
        <Panes selection={selection} />
      </div>
    </ViewerContext>
  );
}
