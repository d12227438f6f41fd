import { z } from 'zod';
import { LIMITS } from '@/server/protocol/limits';
import { INHERIT_MODEL, MODEL_TIERS, profileSchema, SELF, toShortName } from '@/server/protocol/profile';
import { FileFault } from './file-fault';
import { Grants, permissionSchema } from './grants';
import { parseLooseFields } from './loose-yaml';
import { ignoredKeys, type ParsedProfile } from './parsed-profile';
import { splitFrontmatter } from './text';
import { fold } from './yaml-fields';

const { shape } = profileSchema;
/** YAML reads a name such as 2024 as a number. */
const word = z.union([z.string(), z.number().transform(String)]);
const toolList = z.union(
  [z.string().transform((text) => [text]), z.array(z.string()), z.null().transform(() => [])],
  {
    error: 'Must be a list of tool names',
  },
);

const frontmatterSchema = z.object({
  name: word.pipe(shape.name).nullish(),
  description: z.string().nullish(),
  tools: z
    .union([toolList, z.record(z.string(), z.boolean())], { error: 'Must be a list of tool names' })
    .optional(),
  disallowedTools: toolList.optional(),
  permission: permissionSchema.nullish(),
  model: word.pipe(shape.model.unwrap()).nullish(),
  maxTurns: shape.maxTurns.nullish(),
  steps: shape.maxTurns.nullish(),
  background: z.boolean().nullish(),
  isolation: z.string().toLowerCase().nullish(),
  color: word.pipe(shape.color.unwrap()).nullish(),
  disable: z.boolean().nullish(),
  permissionMode: z.string().nullish(),
  approvalMode: z.string().nullish(),
});
type Frontmatter = z.infer<typeof frontmatterSchema>;

const NEVER_ACTIVATED = ['hooks', 'mcpServers', 'executor'];
/** opencode's `mode` only says where its own interface offers the agent. */
const KEYS = [...Object.keys(frontmatterSchema.shape), ...NEVER_ACTIVATED, 'mode'];

/** The agent files of Claude Code, Qwen Code and opencode. Their keys don't clash, so one reader serves all. */
export function parseMarkdownProfile(text: string, fileName: string): ParsedProfile {
  const { frontmatter, firstLine, body } = splitFrontmatter(text);
  const fields = parseLooseFields(frontmatter, firstLine, KEYS);
  const settings = fields.as(frontmatterSchema);
  const name = shape.name.safeParse(settings.name ?? fileName).data;
  if (!name)
    throw new FileFault('The key "name" is required, since the file\'s own name will not do.', firstLine);

  const shortName = toShortName(name);
  const grants = readGrants(settings);
  const { delegates, ...tools } = grants.toProfileFields();
  const lines = {
    name: fields.lineOf('name'),
    roster: fields.lineOf('permission') ?? fields.lineOf('tools'),
  };
  if (delegates.length > LIMITS.rosterEntries) {
    throw new FileFault(`A roster has at most ${LIMITS.rosterEntries} entries.`, lines.roster);
  }
  const roster = shape.roster.safeParse(delegates.map((id) => ({ id: id === shortName ? SELF : id }))).data;
  if (!roster) throw new FileFault('One of the delegates is not the name of a profile.', lines.roster);

  const model = settings.model ?? INHERIT_MODEL;
  const profile = profileSchema.parse({
    name,
    description: settings.description?.trim(),
    systemPrompt: body,
    model: [INHERIT_MODEL, ...MODEL_TIERS].find((tier) => tier === model.toLowerCase()) ?? model,
    ...tools,
    roster,
    maxTurns: settings.maxTurns ?? settings.steps ?? undefined,
    background: settings.background ?? undefined,
    isolation: settings.isolation === 'worktree' ? 'worktree' : undefined,
    color: settings.color ?? undefined,
    disabled: settings.disable || undefined,
  });
  const warnings = [
    ...grants.warnings,
    ...NEVER_ACTIVATED.filter((key) => fields.values.has(key)).map(
      (key) => `${key} is never activated from a file.`,
    ),
    ...ignoredKeys(fields.values.keys(), KEYS),
  ];
  return { profile, shortName, warnings, lines };
}

function readGrants({
  tools,
  disallowedTools = [],
  permission,
  permissionMode,
  approvalMode,
}: Frontmatter): Grants {
  const grants = new Grants();
  if (Array.isArray(tools)) {
    grants.allowList(tools);
  } else {
    grants.allowAll();
    const switches = Object.entries(tools ?? {}).map(([name, isOn]) => [name, isOn ? 'allow' : 'deny']);
    grants.applyRules(Object.fromEntries(switches));
  }
  if (permission) grants.applyRules(typeof permission === 'string' ? { '*': permission } : permission);
  grants.denyList(disallowedTools);

  const mode = permissionMode ?? approvalMode ?? 'default';
  if (fold(mode) === 'plan') {
    grants.denyList(['Write', 'Edit', 'Bash']);
    grants.warnings.add('In plan mode it changes nothing, so it has no Write, Edit or Bash.');
  } else if (fold(mode) !== 'default') {
    grants.warnings.add(
      `The mode ${mode} is never activated from a file. Tool policies decide what needs approval.`,
    );
  }
  return grants;
}
