import { toolNameSchema } from '@/server/protocol/profile';

export type Dialect = 'anthropic' | 'qoder';

export const PREFIXES: Record<Dialect, string> = { anthropic: '/v1', qoder: '/api/v1/cloud' };

const SNAKE_CASE = new Map<string, string>(
  toolNameSchema.options.map((name) => [name, name.replace(/\B(?=[A-Z])/g, '_').toLowerCase()]),
);

/** `WebFetch` is `web_fetch` to Anthropic's clients. Delegation tools have one spelling. */
export function spellTool(name: string, dialect: Dialect): string {
  return dialect === 'anthropic' ? (SNAKE_CASE.get(name) ?? name) : name;
}
