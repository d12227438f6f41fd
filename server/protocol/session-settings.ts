import { z } from 'zod';

/** What whoever starts a session chooses. */
export const sessionOptionsSchema = z.object({
  /** On a project, `branch` gives each writing child a branch of its own. */
  isolation: z.enum(['branch', 'shared']).default('branch'),
  /** Holds for every thread, whatever its profile allows: `ask` makes each write wait for an approval. */
  ceiling: z.enum(['write', 'ask', 'read']).default('write'),
  /** Ignores the profiles and instructions in the project's files. */
  safeMode: z.boolean().default(false),
});
export type SessionOptions = z.infer<typeof sessionOptionsSchema>;

/** Fixed when a session starts. */
export interface SessionSettings extends SessionOptions {
  /** Started through REST or the CLI, where no person may be watching. */
  headless: boolean;
  /** Runs on the scripted demo model instead of the team's models. */
  demo: boolean;
  /** The vaults whose credentials its MCP servers may use. */
  vaultIds?: string[];
  project?: {
    id: string;
    /** The branch that the session started from and that its work merges into. */
    branch: string;
    /** The repository's AGENTS.md or CLAUDE.md as it was at the start. */
    instructions?: string;
    /** Whom the session's commits name. */
    author: { name: string; email?: string };
    /** Why the project could not be brought up to date at the start, if so. */
    staleReason?: string;
  };
}
