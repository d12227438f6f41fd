import type { Rows } from '@/server/db/database';
import type { TeamDb } from '@/server/db/team-db';
import { fetchSource } from '@/server/git/remote/fetch';
import { Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import { followRemote } from './follow-remote';
import { projectRow } from './records';
import { upstreamOf, withinMinutes } from './sources';
import { openRepository } from './storage';

const WAIT_MS = 20_000;
const FETCH_MINUTES = 10;

interface Refresh {
  done: Promise<void>;
  controller: AbortController;
}

/** By project id. */
const underWay = new Map<string, Refresh>();

/**
 * Fetches a project's source, and makes its branches follow. Concurrent calls share one fetch. A slow fetch
 * goes on after its callers have stopped waiting, or a large one would never get through.
 */
export async function refreshProject(
  services: Services,
  db: TeamDb,
  projectId: string,
  waitMs = WAIT_MS,
): Promise<void> {
  const row = await projectRow(db, projectId);
  const { done } = underWay.get(projectId) ?? startRefresh(services, db, row);
  return new Promise((resolve, reject) => {
    const message = `The source of ${row.name} is slow to answer. The fetch goes on in the background.`;
    const timer = setTimeout(() => reject(new Refusal('limit', message)), waitMs);
    done.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Resolves once no fetch writes to the project's folder. */
export async function stopRefresh(projectId: string): Promise<void> {
  const refresh = underWay.get(projectId);
  refresh?.controller.abort(new Refusal('not_found', 'The project was deleted.'));
  await Promise.allSettled([refresh?.done]);
}

function startRefresh(services: Services, db: TeamDb, row: Rows.Project): Refresh {
  async function fetchAndFollow(signal: AbortSignal): Promise<void> {
    const upstream = upstreamOf(services, row);
    if (!upstream) return;
    const repository = await openRepository(services.config.dataDir, row);
    const updates = await fetchSource(repository, upstream, { signal });
    const problems = await followRemote(repository, updates, (branch) => isNeeded(db, row, branch));
    if (problems.length > 0) throw new Refusal('conflict', problems.join('\n'));
  }

  const controller = new AbortController();
  const done = withinMinutes(FETCH_MINUTES, fetchAndFollow, controller).finally(() =>
    underWay.delete(row.id),
  );
  underWay.set(row.id, { done, controller });
  return { done, controller };
}

/** Whether sessions start from the branch or merge into it. */
async function isNeeded(db: TeamDb, project: Rows.Project, branch: string): Promise<boolean> {
  const settings = { contains: `"branch":${JSON.stringify(branch)}` };
  return (
    branch === project.defaultBranch ||
    (await db.session.count({ where: { projectId: project.id, settings } })) > 0
  );
}
