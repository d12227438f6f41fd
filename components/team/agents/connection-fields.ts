import type { RouterOutputs } from '@/components/api/trpc';
import { type AcpDraft, acpDraftSchema, DEFAULT_SILENCE_SECONDS } from '@/server/protocol/acp';

export type StoredConnection = RouterOutputs['acp']['list'][number];

export type FieldName = Exclude<keyof AcpDraft, 'isNew'>;
export type Problems = Partial<Record<FieldName, string>>;

/** What the form starts with. A stored secret shows as its bare name. */
export function toFields(stored?: StoredConnection): Record<FieldName, string> {
  const setup = stored?.setup;
  return {
    name: stored?.name ?? '',
    command: setup?.command ?? '',
    folders: setup?.folders.join('\n') ?? '',
    hosts: setup?.hosts.join('\n') ?? '',
    variables: Object.entries(setup?.variables ?? {})
      .map((pair) => pair.join('='))
      .join('\n'),
    secrets: setup?.secretNames.join('\n') ?? '',
    silenceSeconds: String(setup?.silenceSeconds ?? DEFAULT_SILENCE_SECONDS),
  };
}

export function fromFields(text: (name: FieldName) => string): { draft: AcpDraft } | { problems: Problems } {
  const { data, error } = acpDraftSchema.safeParse({
    name: text('name'),
    command: text('command').replaceAll('\r\n', '\n').trim(),
    folders: linesOf(text('folders')),
    hosts: linesOf(text('hosts')),
    variables: pairsOf(text('variables')),
    secrets: pairsOf(text('secrets')),
    silenceSeconds: Number(text('silenceSeconds')),
  });
  if (data) return { draft: data };
  const problems = error.issues.map(({ path: [field], code, message }) => [
    field,
    field === 'variables' && code === 'invalid_type' ? 'Write each as NAME=value' : message,
  ]);
  return { problems: Object.fromEntries(problems) };
}

function linesOf(text: string): string[] {
  return text
    .split('\n')
    .map((line) => line.trim())
    .filter(Boolean);
}

/** Lines of `NAME=value`, where a bare name gives null. Quotes around a value are dropped, as in a .env file. */
function pairsOf(text: string): Record<string, string | null> {
  return Object.fromEntries(
    linesOf(text).map((line) => {
      const [name = '', value] = line.split(/\s*=\s*(.*)/);
      return [name, value?.replace(/^(["'])(.*)\1$/, '$2') ?? null];
    }),
  );
}
