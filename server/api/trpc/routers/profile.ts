import { z } from 'zod';
import { hostProblems } from '@/server/profiles/availability';
import { exportProfiles } from '@/server/profiles/export';
import { toFileError } from '@/server/profiles/formats/file-fault';
import { parseProfileFile } from '@/server/profiles/formats/profile-file';
import { toYaml } from '@/server/profiles/formats/yaml-profile';
import { importProfiles, tiersWithoutRole } from '@/server/profiles/import';
import { Library } from '@/server/profiles/library';
import { describeProfile, listLibrary } from '@/server/profiles/listing';
import {
  archiveProfile,
  createProfile,
  getProfile,
  listVersions,
  updateProfile,
} from '@/server/profiles/store';
import { repositoryFiles } from '@/server/projects/repository-files';
import { profileSchema } from '@/server/protocol/profile';
import type { Services } from '@/server/services';
import type { Access } from '@/server/teams/access';
import { router, teamProcedure } from '../trpc';

const VERSIONS_PER_PAGE = 20;

const read = teamProcedure('read');
const manage = teamProcedure('profiles:manage');
const inProject = z.object({ projectId: z.string().min(1).optional() });
const byId = z.object({ id: z.string() });

interface Caller {
  services: Services;
  access: Access;
}

async function filesOf({ services, access }: Caller, projectId: string | undefined) {
  return projectId === undefined ? undefined : repositoryFiles(services, access.db, projectId);
}

async function libraryOf(caller: Caller, projectId: string | undefined) {
  return new Library(
    caller.access.db,
    projectId,
    await filesOf(caller, projectId),
    hostProblems(caller.services),
  );
}

export const profileRouter = router({
  /** The built-in and global profiles and, with a project, its workspace ones. */
  list: read
    .input(inProject.default({}))
    .query(async ({ ctx, input }) => listLibrary(await libraryOf(ctx, input.projectId))),

  /** `id` is an `agent_…` or canonical id. */
  get: read
    .input(inProject.extend(byId.shape))
    .query(async ({ ctx, input }) => describeProfile(await libraryOf(ctx, input.projectId), input.id)),

  versions: read.input(byId.extend({ cursor: z.int().min(1).optional() })).query(async ({ ctx, input }) => {
    const page = { limit: VERSIONS_PER_PAGE, before: input.cursor };
    const { items, hasMore } = await listVersions(ctx.access.db, input.id, page);
    return {
      versions: items.map(({ version, profile, authorName, updatedAt }) => ({
        version,
        profile,
        yaml: toYaml(profile),
        authorName,
        savedAt: updatedAt,
      })),
      nextCursor: hasMore ? items.at(-1)?.version : undefined,
    };
  }),

  export: read
    .input(inProject.extend({ ids: z.array(z.string()).min(1) }))
    .query(async ({ ctx, input }) =>
      exportProfiles(await libraryOf(ctx, input.projectId), [...new Set(input.ids)]),
    ),

  /** For the editor, whose profile may have no name yet. */
  writeYaml: manage.input(profileSchema.extend({ name: z.string() })).query(({ input }) => toYaml(input)),

  readYaml: manage.input(z.object({ text: z.string() })).query(({ input }) => {
    const path = 'profile.yaml';
    try {
      const { profile, warnings } = parseProfileFile({ path, content: input.text });
      return { profile, warnings };
    } catch (error) {
      return { error: toFileError(path, error) };
    }
  }),

  create: manage.input(inProject.extend({ profile: profileSchema })).mutation(async ({ ctx, input }) => {
    const repository = await filesOf(ctx, input.projectId);
    const { id, canonicalId } = await createProfile(ctx.access, { ...input, repository });
    return { id, canonicalId };
  }),

  /** Also restores an old version, by saving its profile again. */
  update: manage
    .input(byId.extend({ version: z.int().min(1), profile: profileSchema }))
    .mutation(async ({ ctx, input: { id, version, profile } }) => {
      const repository = await filesOf(ctx, (await getProfile(ctx.access.db, id)).projectId);
      const saved = await updateProfile(ctx.access, id, { version, change: () => ({ profile }), repository });
      return { version: saved.version };
    }),

  archive: manage.input(byId).mutation(async ({ ctx, input }) => {
    await archiveProfile(ctx.access, input.id);
  }),

  /** Files come as bytes, so that one in another encoding is refused and not garbled. */
  import: manage
    .input(inProject.extend({ files: z.array(z.object({ path: z.string().max(1000), base64: z.base64() })) }))
    .mutation(async ({ ctx, input: { files, projectId } }) => {
      const repository = await filesOf(ctx, projectId);
      const decoded = files.map(({ path, base64 }) => ({ path, content: Buffer.from(base64, 'base64') }));
      const results = await importProfiles(ctx.access, decoded, { projectId, repository });
      return {
        results: results.map(({ path, outcome, warnings, error, profile }) => ({
          path,
          outcome,
          warnings,
          error,
          canonicalId: profile?.canonicalId,
        })),
        tiersWithoutRole: await tiersWithoutRole(ctx.access.db, results),
      };
    }),
});
