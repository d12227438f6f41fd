import { LRUCache } from 'lru-cache';
import type { Database } from './database';

/** Keeps one value a team in memory, for what every model request needs. A failed read is not kept. */
export class TeamMemo<Value> {
  readonly #databases = new WeakMap<Database, LRUCache<string, Promise<Value>>>();

  get(database: Database, teamId: string, read: () => Promise<Value>): Promise<Value> {
    const teams = this.#databases.get(database) ?? new LRUCache<string, Promise<Value>>({ max: 1000 });
    const known = teams.get(teamId);
    if (known) return known;
    const reading = read();
    this.#databases.set(database, teams.set(teamId, reading));
    reading.catch(() => teams.delete(teamId));
    return reading;
  }

  /** Call it once a change to the value is stored. */
  forget(database: Database, teamId: string): void {
    this.#databases.get(database)?.delete(teamId);
  }
}
