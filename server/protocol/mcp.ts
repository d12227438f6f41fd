import { z } from 'zod';
import type { ToolDeclaration } from './conversation';
import type { Policy } from './profile';

export const MOST_MCP_SERVERS = 20;

export const mcpUrlSchema = z
  .url({ protocol: /^https?$/, error: 'Must be a URL that starts with http:// or https://', abort: true })
  .max(2048)
  .refine((url) => {
    const { username, password } = new URL(url);
    return !username && !password;
  }, 'Must not hold a user name or password. Send them as a header or a vault credential');

/** One tool of a server, as it was listed when the session started. */
export interface McpTool extends ToolDeclaration {
  /** What its server calls it. `name` is what the model does. */
  remoteName: string;
  policy: Policy;
}

/** What a profile got from one of its MCP servers when the session started. */
export interface McpListing {
  /** As the profile names it. */
  server: string;
  tools: McpTool[];
  /** Why it has no tools, or not all of them. */
  problem?: string;
}
