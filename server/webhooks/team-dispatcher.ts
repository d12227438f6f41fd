import { setMaxListeners } from 'node:events';
import type { TeamDb } from '@/server/db/team-db';
import type { Services } from '@/server/services';
import { collectAll, collectSessions } from './collect';
import { deliverDue } from './deliver';

/** Collects and sends the events of one team that has webhooks. A slow receiver holds up only itself. */
export class TeamDispatcher {
  readonly #db: TeamDb;
  readonly #closing = new AbortController();
  readonly #unsubscribe: () => void;
  readonly #changedIds = new Set<string>();
  #isSweepDue = false;
  /** The work under way, by name, and which of it is wanted once more. */
  readonly #running = new Map<string, Promise<void>>();
  readonly #wanted = new Set<string>();

  constructor(
    private readonly services: Services,
    teamId: string,
  ) {
    this.#db = services.database.team(teamId);
    setMaxListeners(0, this.#closing.signal);
    this.#unsubscribe = services.bus.onTeam(teamId, (notice) => {
      if (notice.type !== 'session_changed') return;
      this.#changedIds.add(notice.sessionId);
      this.#run('collect', () => this.#collect());
    });
  }

  /** Looks at everything, and makes the attempts that have come due. */
  sweep(): void {
    this.#isSweepDue = true;
    this.#run('collect', () => this.#collect());
  }

  async close(): Promise<void> {
    this.#unsubscribe();
    this.#closing.abort();
    await Promise.all(this.#running.values());
  }

  async #collect(): Promise<void> {
    const db = this.#db;
    const [isSweep, changedIds] = [this.#isSweepDue, [...this.#changedIds]];
    this.#isSweepDue = false;
    this.#changedIds.clear();
    const webhooks = await db.webhook.findMany();
    if (webhooks.length === 0) return;
    await (isSweep ? collectAll(db, webhooks) : collectSessions(db, webhooks, changedIds));
    for (const { id } of webhooks)
      this.#run(id, () => deliverDue(this.services, db, id, this.#closing.signal));
  }

  /** Work of one name never overlaps. What fails is made up for by the next sweep. */
  #run(name: string, work: () => Promise<void>): void {
    const { signal } = this.#closing;
    this.#wanted.add(name);
    if (this.#running.has(name) || signal.aborted) return;
    const repeat = async () => {
      while (!signal.aborted && this.#wanted.delete(name)) {
        await work().catch((err: unknown) =>
          this.services.logger.error({ err }, 'Webhooks could not be dispatched'),
        );
      }
      this.#running.delete(name);
    };
    this.#running.set(name, repeat());
  }
}
