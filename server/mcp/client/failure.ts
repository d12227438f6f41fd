import { Refusal } from '@/server/protocol/refusal';

const LONGEST_DETAIL = 500;

/** What the SDK or the network threw, as the rest of a sentence whose subject is the server. */
export function describeFailure(error: unknown): string {
  if (!(error instanceof Error)) return 'failed';
  const { cause, name } = error;
  if (cause instanceof Refusal) return `cannot be used: ${cause.message}`;
  if (error instanceof SyntaxError || name.endsWith('ZodError'))
    return 'sent something that is not valid MCP';
  const status = 'code' in error ? error.code : undefined;
  if (status === 401 || status === 403) return `refused access (HTTP ${status}). Check its token`;

  const said = error.message.replace(/^(Streamable HTTP error: |Error POSTing to endpoint: )+/, '');
  // Half a secret could not be masked, so a word that is cut goes whole.
  const detail = said.length > LONGEST_DETAIL ? said.slice(0, LONGEST_DETAIL).replace(/\S*$/, '…') : said;
  if (name === 'McpError') return `answered with ${detail}`;
  if (typeof status === 'number' && status >= 300) return `answered HTTP ${status}${detail && `: ${detail}`}`;
  if (cause instanceof Error) return `could not be reached (${cause.message || detail})`;
  return `failed: ${detail}`;
}
