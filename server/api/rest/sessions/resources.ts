// A session's one resource is its project, where that was cloned from a URL.
import type { BetaManagedAgentsGitHubRepositoryResource } from '@anthropic-ai/sdk/resources/beta/sessions/resources';
import { z } from 'zod';
import { findOrCreateGitProject } from '@/server/projects/create-project';
import type { Project } from '@/server/projects/records';
import { lineUpTo } from '@/server/protocol/limits';
import { gitRemoteSchema, gitTokenSchema } from '@/server/protocol/project';
import type { SessionRecord } from '@/server/sessions/records';
import type { SessionRequest } from '@/server/sessions/start-session';
import { listUpTo, notSupported, refusingTypes } from '../input';
import type { RestCall } from '../route';

const repositorySchema = z.object({
  type: z.literal('github_repository'),
  url: gitRemoteSchema.shape.url,
  authorization_token: gitTokenSchema.nullish(),
  checkout: z
    .object({ type: z.literal('branch', notSupported('checking out a commit')), name: lineUpTo(255) })
    .nullish(),
});

export const resourcesSchema = listUpTo(
  z.discriminatedUnion(
    'type',
    [repositorySchema],
    refusingTypes({ file: 'files', memory_store: 'memory stores' }),
  ),
  100,
).refine((resources) => resources.length <= 1, notSupported('several repositories in one session'));

export async function projectOf(
  { services, access }: RestCall,
  { url, authorization_token, checkout }: z.infer<typeof repositorySchema>,
): Promise<SessionRequest['project']> {
  const { id } = await findOrCreateGitProject(services, access, {
    url,
    token: authorization_token ?? undefined,
  });
  return { id, branch: checkout?.name };
}

export function showResources(
  { id, settings, createdAt }: SessionRecord,
  project: Project | undefined,
): BetaManagedAgentsGitHubRepositoryResource[] {
  if (project?.source.type !== 'git' || !settings.project) return [];
  return [
    {
      id: id.replace('sesn_', 'sesrsc_'),
      type: 'github_repository',
      url: project.source.url,
      checkout: { type: 'branch', name: settings.project.branch },
      mount_path: '/workspace',
      created_at: createdAt.toISOString(),
      updated_at: createdAt.toISOString(),
    },
  ];
}
