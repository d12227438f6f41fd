import { createHash } from 'node:crypto';
import { LRUCache } from 'lru-cache';
import { isDuplicate } from '@/server/db/database';
import type { TeamDb } from '@/server/db/team-db';
import { MIB } from '@/server/protocol/limits';
import type { Crew } from '@/server/protocol/profile';
import { found } from '@/server/protocol/refusal';

// A crew never changes and is never deleted, so what is cached here is known to be stored.
const cache = new LRUCache<string, Crew>({ maxSize: 64 * MIB });

/** Stores a crew once, however many sessions run it, and returns its hash. */
export async function storeCrew(db: TeamDb, crew: Crew): Promise<string> {
  const body = JSON.stringify(crew);
  const hash = createHash('sha256').update(body).digest('base64url').slice(0, 27);
  const key = `${db.teamId}/${hash}`;
  if (cache.has(key)) return hash;
  try {
    await db.crew.createMany({ data: { teamId: db.teamId, hash, body } });
  } catch (error) {
    if (!isDuplicate(error)) throw error;
  }
  cache.set(key, crew, { size: body.length });
  return hash;
}

export async function loadCrew(db: TeamDb, hash: string): Promise<Crew> {
  const key = `${db.teamId}/${hash}`;
  const cached = cache.get(key);
  if (cached) return cached;
  const { body } = found(await db.crew.findFirst({ where: { hash } }), `Crew ${hash}`);
  const crew: Crew = JSON.parse(body);
  cache.set(key, crew, { size: body.length });
  return crew;
}
