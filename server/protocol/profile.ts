import { z } from 'zod';
import { LIMITS, lineUpTo } from './limits';
import { type McpListing, MOST_MCP_SERVERS, mcpUrlSchema } from './mcp';

/** The tools that a profile can list. Delegation tools come with its roster instead. */
export const WORKSPACE_TOOLS = ['Read', 'Write', 'Edit', 'Glob', 'Grep', 'ListDirectory', 'Bash'] as const;
export const WEB_TOOLS = ['WebFetch', 'WebSearch', 'Browser'] as const;
export const toolNameSchema = z.enum([...WORKSPACE_TOOLS, ...WEB_TOOLS]);
export type ToolName = z.infer<typeof toolNameSchema>;

export const policySchema = z.enum(['allow', 'ask', 'deny']);
export type Policy = z.infer<typeof policySchema>;

export const SELF = 'self';
export const INHERIT_MODEL = 'inherit';
/** What other tools' agent files name in place of a model. */
export const MODEL_TIERS = ['sonnet', 'opus', 'haiku', 'fast'] as const;

export const rosterEntrySchema = z.object({
  /** A canonical id, a stored profile's `agent_…` id, or `self`. */
  id: lineUpTo(300),
  /** Left out, the entry follows the latest version. */
  version: z.int().min(1).optional(),
  /** What the model and the tree call this member, where that is not its own name. */
  name: lineUpTo(256).optional(),
});
export type RosterEntry = z.infer<typeof rosterEntrySchema>;

/** A tool that a REST client runs itself. */
export const clientToolSchema = z.object({
  name: z.string().regex(/^[\w-]{1,128}$/, 'Must be 1 to 128 letters, digits, "_" or "-"'),
  description: z.string(),
  /** A JSON Schema of an object. */
  parameters: z.record(z.string(), z.json()),
  policy: policySchema.default('allow'),
});

const mcpRuleSchema = z.strictObject({
  /** A tool that is not enabled is not shown to the model. */
  enabled: z.boolean().optional(),
  policy: policySchema.optional(),
});

/** An MCP server that a profile uses. Its tools are enabled and ask, unless `enabled` and `policy` differ. */
export const mcpUseSchema = mcpRuleSchema.extend({
  /** One of the team's servers or, with `url`, what this profile calls the server there. */
  name: lineUpTo(255),
  /** A streamable HTTP server, given inline. Its token comes from the session's vaults. */
  url: mcpUrlSchema.optional(),
  /** By the server's own names for its tools. What an entry leaves out follows the server's setting. */
  tools: z.array(mcpRuleSchema.extend({ name: lineUpTo(128) })).optional(),
});
export type McpUse = z.infer<typeof mcpUseSchema>;

export const profileSchema = z.object({
  name: lineUpTo(256),
  description: z.string().default(''),
  systemPrompt: z.string().default(''),
  /** A model role, a configured model, or `inherit` for the parent's. */
  model: lineUpTo(200).default('default'),
  tools: z.array(toolNameSchema),
  /** Tools that are not named here are allowed. */
  policies: z.partialRecord(toolNameSchema, policySchema).default({}),
  roster: z
    .array(rosterEntrySchema)
    .max(LIMITS.rosterEntries, `A roster has at most ${LIMITS.rosterEntries} entries`)
    .default([]),
  delegation: z.enum(['threads', 'subagents']).default('subagents'),
  /** Model rounds in one turn, below the operator's limit. */
  maxTurns: z.int().min(1).optional(),
  /** Whether the `agent` tool runs this profile in the background when the call doesn't say. */
  background: z.boolean().optional(),
  isolation: z.literal('worktree').optional(),
  color: lineUpTo(40).optional(),
  mcpServers: z
    .array(mcpUseSchema)
    .max(MOST_MCP_SERVERS, `A profile has at most ${MOST_MCP_SERVERS} MCP servers`)
    .refine((uses) => new Set(uses.map(({ name }) => name)).size === uses.length, 'Names a server twice')
    .optional(),
  clientTools: z.array(clientToolSchema).optional(),
  /** A disabled profile is kept and listed, but never run. */
  disabled: z.boolean().optional(),
  /** Binds the profile to an ACP connection, in place of a model, tools and a roster. */
  external: z.object({ connection: lineUpTo(256), mutatesWorkspace: z.boolean() }).optional(),
});
export type Profile = z.infer<typeof profileSchema>;

/** In the order in which a short name is looked up. */
export const SCOPES = ['workspace', 'global', 'builtin'] as const;
export type Scope = (typeof SCOPES)[number];

export const PROFILE_EXTENSION = /\.(md|markdown|ya?ml)$/i;
/** In one import or one repository. */
export const MOST_PROFILE_FILES = 1000;

export const DEFAULT_PROFILE = 'builtin/coordinator';

/** One word in one letter case, so that it can be typed after `/subagent`. */
export function toShortName(name: string): string {
  return name
    .trim()
    .normalize()
    .toLowerCase()
    .replace(/[\s/]+/g, '-');
}

export function canonicalIdOf(scope: Scope, name: string): string {
  return `${scope}/${toShortName(name)}`;
}

export function scopeOf(id: string): Scope | undefined {
  return SCOPES.find((scope) => id.startsWith(`${scope}/`));
}

export function shortNameOf(canonicalId: string): string {
  return canonicalId.slice(canonicalId.indexOf('/') + 1);
}

/** The canonical ids that a name or id may stand for, the best first. */
export function meaningsOf(ref: string): string[] {
  const scope = scopeOf(ref.toLowerCase());
  return scope ? [canonicalIdOf(scope, shortNameOf(ref))] : SCOPES.map((each) => canonicalIdOf(each, ref));
}

/** `run` may write, but in a worktree that is thrown away. */
export type WorkspaceAccess = 'none' | 'read' | 'run' | 'write';

export interface CrewMember {
  /** `agent_…` for a stored profile, else its canonical id. */
  id: string;
  canonicalId: string;
  version: number;
  profile: Profile;
  access: WorkspaceAccess;
  /** Whether it can change files, itself or through its delegates. */
  writes: boolean;
  /** `id` is spelled as the profile's roster spells it; `key` is a key of `Crew.members`, or `self`. */
  roster: { id: string; name: string; key: string }[];
  /** What it got from each of `profile.mcpServers` that has a tool enabled. */
  mcp?: McpListing[];
  /** The fields of an agent that only the REST API knows, kept so that it can echo them. */
  restFields?: z.core.util.JSONType;
}

/**
 * A snapshot of one profile and of all that it can reach through rosters. Threads run from it, so editing
 * a profile never changes them.
 */
export interface Crew {
  root: string;
  members: Record<string, CrewMember>;
}
