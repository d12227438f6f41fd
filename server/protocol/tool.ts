import type { z } from 'zod';

/** What a tool measured, for tool cards and for the facts in a child's result. */
export interface ToolFacts {
  exitCode?: number;
  /** The file that the call changed, relative to the workspace. */
  changedFile?: string;
}

export interface ToolOutput extends ToolFacts {
  text: string;
  isError?: boolean;
  /** A picture for people, as a data URL. The model sees only the text. */
  image?: string;
}

/** A tool reports a bad call by throwing a `Refusal` that tells the model how to correct it. */
export interface Tool<Input = unknown, Context = unknown, Output = ToolOutput> {
  name: string;
  description: string;
  input: z.ZodType<Input>;
  /**
   * Reads run side by side, and again after a crash. Writes run one at a time, have their start committed
   * first, and never run twice. Logged calls keep their order as writes do, but the log holds their whole
   * effect, so they too can run again.
   */
  effect: 'read' | 'write' | 'logged';
  run(input: Input, context: Context): Promise<Output>;
}
