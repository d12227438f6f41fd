import type {
  BetaEnvironment,
  BetaEnvironmentDeleteResponse,
} from '@anthropic-ai/sdk/resources/beta/environments/environments';
import { z } from 'zod';
import {
  type Environment,
  environmentSchema,
  networkingSchema,
  packagesSchema,
} from '@/server/environments/environment';
import {
  archiveEnvironment,
  createEnvironment,
  deleteEnvironment,
  getEnvironment,
  type StoredEnvironment,
  toStoredEnvironment,
  updateEnvironment,
} from '@/server/environments/store';
import { parse } from './input';
import { mergeMetadata, metadataPatchSchema } from './metadata';
import { byCreation, createdRange, pageBody, readPage, resourceQuery } from './paging';
import { route } from './route';
import { timestamps } from './timestamps';

const CLOUD_DEFAULTS = {
  networking: networkingSchema.parse({ type: 'limited' }),
  packages: packagesSchema.parse({}),
};

const updateSchema = z.object({
  name: environmentSchema.shape.name.nullish(),
  description: environmentSchema.shape.description.optional(),
  config: z
    .object({
      type: z.enum(['cloud', 'self_hosted']).optional(),
      networking: networkingSchema.nullish(),
      packages: packagesSchema.nullish(),
    })
    .nullish(),
  metadata: metadataPatchSchema,
});
const createSchema = updateSchema.extend({ name: environmentSchema.shape.name });

function applyFields(current: Environment, fields: z.infer<typeof updateSchema>): Environment {
  const { type = current.config.type, networking, packages } = fields.config ?? {};
  const kept = current.config.type === 'cloud' ? current.config : CLOUD_DEFAULTS;
  return {
    name: fields.name ?? current.name,
    description: fields.description === undefined ? current.description : fields.description,
    config:
      type === 'cloud'
        ? { type, networking: networking ?? kept.networking, packages: packages ?? kept.packages }
        : { type },
    metadata: mergeMetadata(current.metadata, fields.metadata),
  };
}

function show(environment: StoredEnvironment): BetaEnvironment {
  const { id, name, description, config, metadata } = environment;
  return { id, type: 'environment', name, description, config, metadata, ...timestamps(environment) };
}

export const environmentRoutes = [
  route('POST', '/environments', 'environments:manage', async ({ access, body }) => {
    const fields = parse(createSchema, body);
    const config = { type: 'cloud', ...CLOUD_DEFAULTS } as const;
    const blank = { name: fields.name, description: null, config, metadata: {} };
    return show(await createEnvironment(access, applyFields(blank, fields)));
  }),

  route('GET', '/environments', 'read', async ({ access: { db }, query }) => {
    const asked = parse(resourceQuery, query);
    const filter = { createdAt: createdRange(asked), archivedAt: asked.include_archived ? undefined : null };
    const source = byCreation(
      asked.order,
      (id) => getEnvironment(db, id),
      (range) => db.environment.findMany({ ...range, where: { AND: [range.where, filter] } }),
    );
    const page = await readPage(asked, source);
    return pageBody(page, page.items.map(toStoredEnvironment).map(show));
  }),

  route('GET', '/environments/:environmentId', 'read', async ({ access, params }) =>
    show(await getEnvironment(access.db, params.environmentId)),
  ),

  route('POST', '/environments/:environmentId', 'environments:manage', async ({ access, params, body }) => {
    const fields = parse(updateSchema, body);
    return show(await updateEnvironment(access, params.environmentId, (old) => applyFields(old, fields)));
  }),

  route('POST', '/environments/:environmentId/archive', 'environments:manage', async ({ access, params }) =>
    show(await archiveEnvironment(access, params.environmentId)),
  ),

  route('DELETE', '/environments/:environmentId', 'environments:manage', async ({ access, params }) => {
    const id = params.environmentId;
    await deleteEnvironment(access, id);
    return { id, environment_id: id, type: 'environment_deleted' } satisfies BetaEnvironmentDeleteResponse;
  }),
];
