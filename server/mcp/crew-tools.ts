import type { TeamDb } from '@/server/db/team-db';
import type { Crew } from '@/server/protocol/profile';
import type { Services } from '@/server/services';

export async function withMcpTools(
  _services: Services,
  _db: TeamDb,
  crew: Crew,
  _vaultIds?: string[],
): Promise<Crew> {
  return crew;
}
