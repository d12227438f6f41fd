import type { Journal } from '@/server/engine/journal';
import type { EnvironmentServices } from '@/server/environments/provision';
import { openPool, openRepository } from '@/server/projects/storage';
import { projectRulesSchema } from '@/server/protocol/project';
import { found } from '@/server/protocol/refusal';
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
  const row = found(
    await services.database.team(session.teamId).project.findUnique({ where: { id: project.id } }),
    'The project',
  );
  return new BranchWorkspace({
    session,
    project,
    journal,
    rules: projectRulesSchema.parse(JSON.parse(row.rules)),
    repository: await openRepository(dataDir, row),
    pool: await openPool(dataDir, row),
    services,
    openSandboxes: services.openSandboxes,
    reportError,
  });
}
