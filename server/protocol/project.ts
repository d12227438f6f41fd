import { z } from 'zod';

export const projectRulesSchema = z.object({
  /** Run in the sandbox on the result of each merge. It always gates merges into the project's branch. */
  check: z.string().trim().max(10_000).default(''),
  /** Whether the check also gates the merge of a child's request, rather than only informing its parent. */
  checkGatesChildren: z.boolean().default(false),
  /** Whether an agent's merge of a child's request waits for a person's approval. */
  approveChildMerges: z.boolean().default(false),
});
export type ProjectRules = z.infer<typeof projectRulesSchema>;
