import { Mutex } from 'async-mutex';
import type { Database } from '@/server/db/database';
import type { Services } from '@/server/services';
import { TeamDispatcher } from './team-dispatcher';

const SWEEP_MS = 5000;

const started = new WeakMap<Database, () => Promise<void>>();

/** Follows only the teams that have a webhook, so the others pay nothing. */
export function startWebhooks(services: Services): { close(): Promise<void> } {
  const { database, logger } = services;
  const teams = new Map<string, TeamDispatcher>();
  const turns = new Mutex();

  async function follow(teamIds: Set<string>): Promise<void> {
    for (const [id, team] of teams) {
      if (teamIds.has(id)) continue;
      teams.delete(id);
      await team.close();
    }
    for (const id of teamIds) {
      const team = teams.get(id) ?? new TeamDispatcher(services, id);
      teams.set(id, team);
      team.sweep();
    }
  }

  const sweep = () =>
    turns
      .runExclusive(async () => follow(new Set(await database.log.watchedTeamIds())))
      .catch((err: unknown) => logger.error({ err }, 'Webhooks could not be listed'));
  started.set(database, sweep);
  const timer = setInterval(sweep, SWEEP_MS);
  void sweep();

  return {
    async close() {
      clearInterval(timer);
      started.delete(database);
      await turns.runExclusive(() => follow(new Set()));
    },
  };
}

/** Starts the next sweep now, so that a new webhook is followed at once. Never rejects. */
export async function sweepWebhooks({ database }: Pick<Services, 'database'>): Promise<void> {
  await started.get(database)?.();
}
