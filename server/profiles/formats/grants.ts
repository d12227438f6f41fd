import { z } from 'zod';
import {
  type Policy,
  type Profile,
  policySchema,
  type ToolName,
  toShortName,
  WORKSPACE_TOOLS,
} from '@/server/protocol/profile';
import { droppedTool, findTool } from './tool-names';

const DEFAULT_DELEGATE = 'general-purpose';
const isDelegation = (name: string) => /^(agent|task)$/i.test(name);

export const policyWordSchema = z.string().toLowerCase().pipe(policySchema);
const ruleSchema = z.union([policyWordSchema, z.record(z.string(), policyWordSchema)]);
export const permissionSchema = z.union([policyWordSchema, z.record(z.string(), ruleSchema)], {
  error: 'Must give each tool one of allow, ask and deny',
});
type Rule = z.infer<typeof ruleSchema>;

/** What a Markdown profile may use, built up from the several ways in which its frontmatter can say so. */
export class Grants {
  private readonly policies = new Map<ToolName, Exclude<Policy, 'deny'>>();
  private readonly delegates = new Set<string>();
  readonly warnings = new Set<string>();

  allowAll(): void {
    for (const tool of WORKSPACE_TOOLS) this.policies.set(tool, 'allow');
  }

  /** Claude Code's and Qwen Code's `tools`. */
  allowList(list: string[]): void {
    for (const { text, name, scope } of entriesOf(list)) {
      const tool = findTool(name);
      if (name === '*') this.allowAll();
      else if (isDelegation(name))
        for (const each of namesIn(scope ?? DEFAULT_DELEGATE)) this.delegates.add(each);
      else if (!tool) this.warnings.add(droppedTool(text));
      else if (scope === undefined || scope === '*') this.policies.set(tool, 'allow');
      else if (!this.policies.has(tool)) this.askInsteadOfPatterns(tool);
    }
  }

  /** Their `disallowedTools`. */
  denyList(list: string[]): void {
    for (const { name, scope } of entriesOf(list)) {
      const tool = findTool(name);
      if (name === '*') this.policies.clear();
      else if (isDelegation(name))
        for (const each of scope ? namesIn(scope) : this.delegates) this.delegates.delete(each);
      else if (!tool || !this.policies.has(tool)) continue;
      else if (scope === undefined || scope === '*') this.policies.delete(tool);
      else this.askInsteadOfPatterns(tool);
    }
  }

  /** opencode's `permission`, where `edit` stands for every way to change a file. */
  applyRules(rules: Record<string, Rule>): void {
    const byName = new Map(Object.entries(rules).map(([name, rule]) => [name.toLowerCase(), rule]));
    const [fallback, edit] = [byName.get('*'), byName.get('edit')];
    if (fallback) for (const tool of [...this.policies.keys()]) this.applyRule(tool, fallback);
    if (edit && this.policies.has('Write')) this.applyRule('Write', edit);
    for (const [name, rule] of byName) {
      const tool = findTool(name);
      if (tool) this.applyRule(tool, rule);
      else if (isDelegation(name)) this.applyTaskRule(rule);
      else if (name !== '*' && rule !== 'deny') this.warnings.add(droppedTool(name));
    }
  }

  toProfileFields(): Pick<Profile, 'tools' | 'policies'> & { delegates: string[] } {
    return {
      tools: [...this.policies.keys()],
      policies: Object.fromEntries([...this.policies].filter(([, policy]) => policy === 'ask')),
      delegates: [...this.delegates],
    };
  }

  private applyRule(tool: ToolName, rule: Rule): void {
    const policies = new Set(
      typeof rule === 'string' ? [rule] : [rule['*'] ?? 'allow', ...Object.values(rule)],
    );
    if (policies.size > 1) this.askInsteadOfPatterns(tool);
    else if (policies.has('deny')) this.policies.delete(tool);
    else this.policies.set(tool, policies.has('ask') ? 'ask' : 'allow');
  }

  private applyTaskRule(rule: Rule): void {
    for (const [pattern, policy] of Object.entries(typeof rule === 'string' ? { '*': rule } : rule)) {
      const name = pattern === '*' ? DEFAULT_DELEGATE : toShortName(pattern);
      if (policy === 'deny') this.delegates.delete(name);
      else if (name.includes('*'))
        this.warnings.add(`The delegate pattern ${pattern} was dropped. Name each delegate.`);
      else this.delegates.add(name);
      if (policy === 'ask') this.warnings.add(`Delegating to ${name} needs no approval here.`);
    }
  }

  /** Allowing the whole tool would grant more than the file does, and dropping it would break the profile. */
  private askInsteadOfPatterns(tool: ToolName): void {
    this.policies.set(tool, 'ask');
    this.warnings.add(`${tool} cannot be limited by pattern here, so each of its calls asks for approval.`);
  }
}

/** `Read, Bash(git diff:*), Agent(a, b)`: commas and spaces separate entries, except in brackets. */
function entriesOf(list: string[]) {
  return [...list.join(',').matchAll(/([^\s,()"']+)(?: ?\(([^()]*)\)?)?/g)].map(
    ([text, name = '', scope]) => ({
      text,
      name,
      scope: scope?.trim(),
    }),
  );
}

function namesIn(scope: string): string[] {
  const names = scope.split(',').map(toShortName).filter(Boolean);
  return names.map((name) => (name === '*' ? DEFAULT_DELEGATE : name));
}
