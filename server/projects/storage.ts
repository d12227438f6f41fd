import { join } from 'node:path';
import { Repository } from '@/server/git/repository/repository';
import { WorktreePool } from '@/server/git/worktree/pool';

export interface ProjectKey {
  teamId: string;
  id: string;
}

/** Holds the project's repository and its worktrees, so that no pool is ever shared between teams. */
export function projectFolder(dataDir: string, { teamId, id }: ProjectKey): string {
  return join(dataDir, 'teams', teamId, 'projects', id);
}

export function repositoryFolder(dataDir: string, project: ProjectKey): string {
  return join(projectFolder(dataDir, project), 'repository.git');
}

export function openRepository(dataDir: string, project: ProjectKey): Promise<Repository> {
  return Repository.open(repositoryFolder(dataDir, project));
}

export async function openPool(dataDir: string, project: ProjectKey): Promise<WorktreePool> {
  return WorktreePool.open(
    await openRepository(dataDir, project),
    join(projectFolder(dataDir, project), 'worktrees'),
  );
}
