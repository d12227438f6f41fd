import type { Services } from '@/server/services';
import type { Access } from '@/server/teams/access';
import { storeCrew } from './crews';
import { getSession } from './records';
import { crewInSession } from './session-crew';
import { submit } from './submit';

/** `/subagent <name> <request>`: runs a profile as a child of the coordinator, whatever the roster says. */
export async function runProfile(
  services: Services,
  access: Access,
  sessionId: string,
  { name, text }: { name: string; text: string },
): Promise<void> {
  const { db } = access;
  const crew = await storeCrew(db, await crewInSession(services, db, await getSession(db, sessionId), name));
  await submit(services, access, sessionId, [{ type: 'run_profile', crew, text }]);
}
