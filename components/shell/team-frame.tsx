'use client';

import { useQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import { type ReactNode, useEffect, useMemo } from 'react';
import { rememberTeam } from '@/components/account/sign-in-flow';
import { ApiProvider } from '@/components/api/api-provider';
import { errorCode, useTRPC } from '@/components/api/trpc';
import { type Team, TeamContext } from '@/components/api/use-team';
import { ErrorState } from '@/components/ui/states';
import { can } from '@/server/protocol/permissions';
import { CommandsProvider } from './commands';
import { DeadEnd } from './dead-end';
import { teamHref } from './navigation';
import { Shell } from './shell';

interface Props {
  teamId: string;
  children: ReactNode;
}

export function TeamFrame({ teamId, children }: Props) {
  return (
    <ApiProvider teamId={teamId}>
      <LoadedTeam>
        <CommandsProvider>
          <Shell>{children}</Shell>
        </CommandsProvider>
      </LoadedTeam>
    </ApiProvider>
  );
}

function LoadedTeam({ children }: { children: ReactNode }) {
  const trpc = useTRPC();
  const details = useQuery(trpc.team.get.queryOptions());
  const me = useQuery(trpc.account.me.queryOptions());
  const team = useMemo((): Team | undefined => {
    if (!details.data || !me.data) return undefined;
    const { id, role } = details.data;
    return {
      ...details.data,
      ...me.data,
      can: (permission) => can(role, permission),
      href: (path) => teamHref(id, path),
    };
  }, [details.data, me.data]);

  useEffect(() => {
    if (team) rememberTeam(team.id);
  }, [team]);

  const error = details.error ?? me.error;
  if (errorCode(error) === 'NOT_FOUND') {
    return (
      <DeadEnd
        icon={SearchX}
        title="Team not found"
        description="It does not exist, or you are not one of its members."
      />
    );
  }
  if (team) return <TeamContext value={team}>{children}</TeamContext>;
  if (error && errorCode(error) !== 'UNAUTHORIZED') {
    return <ErrorState error={error} onRetry={() => window.location.reload()} className="mt-[20dvh]" />;
  }
  return (
    <div
      role="status"
      aria-label="Loading"
      className="h-11 border-b bg-sidebar md:h-dvh md:w-52 md:border-r md:border-b-0"
    />
  );
}
