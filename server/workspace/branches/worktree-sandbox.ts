import { EnvironmentSandbox } from '@/server/environments/environment-sandbox';
import type { Worktree } from '@/server/git/worktree/worktree';
import type { Confinement } from '@/server/protocol/confinement';
import type { Setting } from './setting';

export function openWorktreeSandbox(
  { services, session, project, repository, pool }: Setting,
  owner: string,
  worktree: Worktree,
  access: Omit<Confinement, 'root' | 'gitCommonDir'>,
): EnvironmentSandbox {
  const confinement = { ...access, root: worktree.path, gitCommonDir: repository.folder };
  const origin = { projectId: project.id, branch: project.branch, repository, pool, worktree };
  return new EnvironmentSandbox(services, session, confinement, { owner, origin });
}
