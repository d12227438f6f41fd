import type { Journal } from '@/server/engine/journal';
import type { EnvironmentServices } from '@/server/environments/provision';
import { getProject } from '@/server/projects/records';
import { openPool, openRepository } from '@/server/projects/storage';
import type { Services } from '@/server/services';
import type { SessionRecord } from '@/server/sessions/records';
import { BranchWorkspace } from './branches/branch-workspace';
import type { SessionWorkspace } from './session-workspace';
import { sharedFolder } from './shared-folder';

export async function openWorkspace(
  services: EnvironmentServices & Pick<Services, 'openSandboxes'>,
  session: SessionRecord,
  journal: Journal,
  reportError: (error: unknown) => void,
): Promise<SessionWorkspace> {
  const { project } = session.settings;
  if (!project) return sharedFolder(services, session, journal);

  const { dataDir } = services.config;
  const key = { teamId: session.teamId, id: project.id };
  const { rules } = await getProject(services.database.team(key.teamId), key.id);
  return new BranchWorkspace({
    session,
    project,
    journal,
    rules,
    repository: await openRepository(dataDir, key),
    pool: await openPool(dataDir, key),
    services,
    openSandboxes: services.openSandboxes,
    reportError,
  });
}
