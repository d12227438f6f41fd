import { z } from 'zod';
import { bytesUpTo, KIB, lineUpTo, textUpTo } from './limits';

const MOST_ENTRIES = 50;
export const DEFAULT_SILENCE_SECONDS = 300;

const hasNoNul = (text: string) => !text.includes('\0');
const valueSchema = bytesUpTo(32 * KIB).refine(hasNoNul, 'Must not hold the NUL character');

function variablesOf<Value extends z.ZodType>(value: Value) {
  return z
    .record(z.string().regex(/^[A-Za-z_]\w{0,127}$/), value, {
      error: 'A name has only letters, digits and "_", and starts with no digit',
    })
    .refine(
      (variables) => Object.keys(variables).length <= MOST_ENTRIES,
      `At most ${MOST_ENTRIES} are allowed`,
    );
}

const hostSchema = z
  .string()
  .trim()
  .toLowerCase()
  .refine(
    (host) => /^([a-z\d.-]+|\[[a-f\d:]+\]):[1-9]\d*$/.test(host) && URL.canParse(`http://${host}`),
    'Must be a host and a port, such as api.example.com:443',
  );

export const acpConfigSchema = z.object({
  /** A shell command that speaks ACP on its standard input and output. */
  command: textUpTo(8 * KIB).refine(hasNoNul, 'Must not hold the NUL character'),
  /** Folders of the host, mounted read-only at their own paths. */
  folders: z.array(lineUpTo(1000).startsWith('/', 'Must be an absolute path')).max(MOST_ENTRIES).default([]),
  hosts: z.array(hostSchema).max(MOST_ENTRIES).default([]),
  variables: variablesOf(valueSchema).default({}),
  /** How long the agent may say nothing, while none of its tools is running. */
  silenceSeconds: z.int().min(1).max(3600).default(DEFAULT_SILENCE_SECONDS),
});
export type AcpConfig = z.infer<typeof acpConfigSchema>;

export const acpConnectionNameSchema = lineUpTo(256);

export const acpDraftSchema = acpConfigSchema.extend({
  name: acpConnectionNameSchema,
  /** Null keeps the stored value. A stored secret that is not named is deleted. */
  secrets: variablesOf(valueSchema.min(1, 'Must not be empty').nullable()).default({}),
  isNew: z.boolean().optional(),
});
export type AcpDraft = z.infer<typeof acpDraftSchema>;
