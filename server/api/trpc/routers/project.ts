import { z } from 'zod';
import type { Progress } from '@/server/git/remote/source';
import { listBranches } from '@/server/projects/branches';
import { createProject } from '@/server/projects/create-project';
import { deleteProject, updateProject } from '@/server/projects/manage-project';
import { getProject, listProjects } from '@/server/projects/records';
import { refreshProject } from '@/server/projects/refresh';
import { listThreadFolder, readThreadFile } from '@/server/projects/thread-files';
import { newProjectSchema, projectChangesSchema } from '@/server/protocol/project';
import { router, teamProcedure } from '../trpc';

const projectInput = z.object({ projectId: z.string() });
const threadPath = z.object({ sessionId: z.string(), threadId: z.string(), path: z.string().max(4096) });
/** The browser makes it up, to ask how its clone is going. */
const cloneId = z.string().max(100);

/** The clones under way, by team and clone id. */
const clones = new Map<string, Progress>();

export const projectRouter = router({
  list: teamProcedure('read').query(({ ctx }) => listProjects(ctx.access.db)),

  get: teamProcedure('read')
    .input(projectInput)
    .query(({ ctx, input }) => getProject(ctx.access.db, input.projectId)),

  branches: teamProcedure('read')
    .input(projectInput)
    .query(({ ctx, input }) => listBranches(ctx.services, ctx.access.db, input.projectId)),

  create: teamProcedure('projects:manage')
    .input(newProjectSchema.extend({ cloneId: cloneId.optional() }))
    .mutation(({ ctx: { services, access }, input }) => {
      const key = `${access.db.teamId} ${input.cloneId}`;
      return createProject(services, access, input, (progress) => clones.set(key, progress)).finally(() =>
        clones.delete(key),
      );
    }),

  cloneProgress: teamProcedure('projects:manage')
    .input(z.object({ cloneId }))
    .query(({ ctx, input }) => clones.get(`${ctx.access.db.teamId} ${input.cloneId}`) ?? null),

  /** Open to whoever may start a session, since that refreshes the project too. */
  refresh: teamProcedure('sessions:run')
    .input(projectInput)
    .mutation(({ ctx, input }) => refreshProject(ctx.services, ctx.access.db, input.projectId)),

  update: teamProcedure('projects:manage')
    .input(projectChangesSchema.extend(projectInput.shape))
    .mutation(({ ctx, input: { projectId, ...changes } }) =>
      updateProject(ctx.services, ctx.access, projectId, changes),
    ),

  delete: teamProcedure('projects:manage')
    .input(projectInput)
    .mutation(({ ctx, input }) => deleteProject(ctx.services, ctx.access, input.projectId)),

  /** A thread's workspace, also in a session with no project. */
  workspace: router({
    folder: teamProcedure('read')
      .input(threadPath)
      .query(({ ctx, input }) => listThreadFolder(ctx.services, ctx.access.db, input)),

    file: teamProcedure('read')
      .input(threadPath)
      .query(({ ctx, input }) => readThreadFile(ctx.services, ctx.access.db, input)),
  }),
});
