import { useParams } from 'next/navigation';
import { useEffect, useEffectEvent } from 'react';
import { follow } from './connection';

/**
 * Calls back when sessions of the team in the URL change. With no ids, anything may have changed: the socket
 * has just connected, or access has ended.
 */
export function useTeamChanges(callback: (sessionIds?: string[]) => void): void {
  const { teamId } = useParams<{ teamId: string }>();
  const notify = useEffectEvent(callback);
  useEffect(
    () =>
      follow({
        request: () => ({ event: 'team.follow', input: { teamId } }),
        onLive: () => notify(),
        onEnded: () => notify(),
        onChanged: (sessionIds) => notify(sessionIds),
      }),
    [teamId],
  );
}
