import type { Bus } from '@/server/cluster/bus';
import type { FollowEnd } from '@/server/cluster/follow';
import type { Access } from '@/server/teams/access';

const GATHER_MS = 250;
const RECHECK_MS = 15_000;

interface TeamFollower {
  onChanged(sessionIds: string[]): void;
  signal: AbortSignal;
}

/** Tells one member which sessions changed, a few times a second at most, until their access ends. */
export function followTeam(
  bus: Bus,
  access: Access,
  { onChanged, signal }: TeamFollower,
): Promise<FollowEnd> {
  const changed = new Set<string>();
  let gathering: NodeJS.Timeout | undefined;
  let leave = () => {};
  let heartbeat: NodeJS.Timeout | undefined;

  function flush(): void {
    gathering = undefined;
    onChanged([...changed]);
    changed.clear();
  }

  return new Promise<FollowEnd>((resolve, reject) => {
    const recheck = () => access.isStillValid().then((isValid) => isValid || resolve('forbidden'), reject);
    heartbeat = setInterval(recheck, RECHECK_MS);
    signal.addEventListener('abort', () => resolve('aborted'));
    leave = bus.onTeam(access.db.teamId, (notice) => {
      if (notice.type === 'access_changed') return void recheck();
      changed.add(notice.sessionId);
      gathering ??= setTimeout(flush, GATHER_MS);
    });
    // Access may have ended between its check and this subscription.
    void recheck();
  }).finally(() => {
    leave();
    clearInterval(heartbeat);
    clearTimeout(gathering);
  });
}
