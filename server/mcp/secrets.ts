import type { McpEndpoint } from '@/server/protocol/mcp';

const CREDENTIAL_HEADER = /auth|token|key|secret|cookie|pass|credential|signature/i;

/**
 * Which of a server's stored values to mask across the team. A header such as `X-Project` holds an ordinary
 * word, and masking that would corrupt every file that has it.
 */
export function credentialsIn({ kind }: McpEndpoint, values: Record<string, string>): string[] {
  const credentials = Object.entries(values).filter(
    ([name]) => kind === 'stdio' || CREDENTIAL_HEADER.test(name),
  );
  return secretParts(credentials.map(([, value]) => value));
}

/** A token can show up without the word before it. */
export function secretParts(values: string[]): string[] {
  return values.map((value) => value.replace(/^(Bearer|Basic|Token) +/i, ''));
}
