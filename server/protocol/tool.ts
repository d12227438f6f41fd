import { z } from 'zod';

/** What a tool measured, for tool cards and for the facts in a child's result. */
export const toolFactsSchema = z.object({
  exitCode: z.int().optional(),
  /** The file that the call changed, relative to the workspace. */
  changedFile: z.string().optional(),
});
export type ToolFacts = z.infer<typeof toolFactsSchema>;

export interface ToolOutput extends ToolFacts {
  text: string;
  isError?: boolean;
}

/** A tool reports a bad call by throwing a `Refusal` that tells the model how to correct it. */
export interface Tool<Input = unknown, Context = unknown> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /**
   * Reads run side by side, and again after a crash. Writes run one at a time, have their start committed
   * first, and never run twice.
   */
  effect: 'read' | 'write';
  run(input: Input, context: Context): Promise<ToolOutput>;
}
