import { z } from 'zod';
import { lineUpTo } from '@/server/protocol/limits';

const names = z
  .array(z.string().max(300))
  .max(1000)
  .nullish()
  .transform((list) => list ?? []);
const flag = z
  .boolean()
  .nullish()
  .transform((value) => value ?? false);

export const networkingSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('unrestricted') }),
  z.object({
    type: z.literal('limited'),
    allowed_hosts: names,
    allow_mcp_servers: flag,
    allow_package_managers: flag,
  }),
]);

export const packagesSchema = z.object({
  type: z.literal('packages').default('packages'),
  apt: names,
  cargo: names,
  gem: names,
  go: names,
  npm: names,
  pip: names,
});

export const environmentSchema = z.object({
  name: lineUpTo(256),
  description: z.string().max(2048).nullable(),
  config: z.discriminatedUnion('type', [
    z.object({ type: z.literal('cloud'), networking: networkingSchema, packages: packagesSchema }),
    z.object({ type: z.literal('self_hosted') }),
  ]),
  metadata: z.record(z.string(), z.string()),
});
export type Environment = z.infer<typeof environmentSchema>;
