import { readEvents } from '@/server/db/log/reading';
import type { TeamDb } from '@/server/db/team-db';
import { loadCrew } from '@/server/sessions/crews';
import { getSession } from '@/server/sessions/records';

/** Why the agents of a session lack MCP tools that their profiles name. */
export async function mcpProblems(db: TeamDb, sessionId: string): Promise<string[]> {
  await getSession(db, sessionId);
  const events = await readEvents(db, sessionId, { types: ['thread.created'] });
  const hashes = new Set(
    events.flatMap((event) => (event.type === 'thread.created' ? event.identity.crew : [])),
  );
  const crews = await Promise.all([...hashes].map((hash) => loadCrew(db, hash)));
  const listings = crews.flatMap((crew) => Object.values(crew.members)).flatMap((member) => member.mcp ?? []);
  return [...new Set(listings.flatMap(({ problem }) => problem ?? []))];
}
