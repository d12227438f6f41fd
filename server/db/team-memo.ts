import { LRUCache } from 'lru-cache';
import type { Database } from './database';
import { sharedRead } from './shared-read';

/** Keeps one value a team in memory, for what every model request needs.  */
export class TeamMemo<Value> {
  readonly #databases = new WeakMap<Database, LRUCache<string, Promise<Value>>>();

  get(database: Database, teamId: string, read: () => Promise<Value>): Promise<Value> {
    const teams = this.#databases.get(database) ?? new LRUCache<string, Promise<Value>>({ max: 1000 });
    this.#databases.set(database, teams);
    return sharedRead(teams, teamId, read);
  }

  /** Call it once a change to the value is stored. */
  forget(database: Database, teamId: string): void {
    this.#databases.get(database)?.delete(teamId);
  }
}
