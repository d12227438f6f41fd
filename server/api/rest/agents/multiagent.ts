import { z } from 'zod';
import { LIMITS } from '@/server/protocol/limits';
import { type RosterEntry, rosterEntrySchema, SELF } from '@/server/protocol/profile';
import { listUpTo, orString, refusingTypes, unsupportedSwitch, versionSchema } from '../input';

const name = rosterEntrySchema.shape.name.nullable();

const entrySchema = orString(
  z.discriminatedUnion(
    'type',
    [
      z.object({
        type: z.literal('agent').optional(),
        id: rosterEntrySchema.shape.id,
        version: versionSchema.nullish(),
        name,
      }),
      z.object({ type: z.literal('self'), name }),
    ],
    refusingTypes({ advisor: 'advisors' }),
  ),
  (id) => ({ type: 'agent', id }),
).transform(
  (entry): RosterEntry => ({
    ...(entry.type === 'self' ? { id: SELF } : { id: entry.id, version: entry.version ?? undefined }),
    name: entry.name ?? undefined,
  }),
);
const entriesSchema = listUpTo(entrySchema, LIMITS.rosterEntries);

export const multiagentSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('coordinator'),
    agents: entriesSchema.refine((entries) => entries.length > 0, 'Needs at least one entry'),
  }),
  z.object({
    type: z.literal('multiagent_20261001'),
    advisor: unsupportedSwitch('advisors'),
    workflows: unsupportedSwitch('workflows'),
    subagents: z
      .object({
        type: z.enum(['enabled', 'disabled']),
        inline_agents: unsupportedSwitch('inline agents'),
        predefined_agents: entriesSchema.nullish(),
      })
      .nullish(),
  }),
]);
export type Multiagent = z.infer<typeof multiagentSchema>;

/** Undefined where the roster stays as it is. */
export function rosterIn(multiagent: Multiagent | null | undefined): RosterEntry[] | undefined {
  if (!multiagent) return multiagent === null ? [] : undefined;
  if (multiagent.type === 'coordinator') return multiagent.agents;
  const { subagents } = multiagent;
  if (subagents === null || subagents?.type === 'disabled' || subagents?.predefined_agents === null)
    return [];
  return subagents?.predefined_agents;
}

/** In the form that the client last sent. */
export function showMultiagent<Member>(form: Multiagent['type'] | undefined, members: Member[]) {
  const off = { type: 'disabled' } as const;
  if (form !== 'multiagent_20261001') {
    return members.length > 0 ? { type: 'coordinator' as const, agents: members } : null;
  }
  const subagents =
    members.length > 0 ? { type: 'enabled' as const, inline_agents: off, predefined_agents: members } : off;
  return { type: form, advisor: off, workflows: off, subagents };
}
