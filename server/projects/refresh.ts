import type { TeamDb } from '@/server/db/team-db';
import type { Services } from '@/server/services';

export async function refreshProject(_services: Services, _db: TeamDb, _projectId: string): Promise<void> {}
