import { z } from 'zod';
import type { EngineTool } from '@/server/engine/ports';
import { KIB, textUpTo } from '@/server/protocol/limits';

const input = z.object({
  question: textUpTo(16 * KIB).describe('One clear question'),
  options: z.array(textUpTo(KIB)).max(10).optional().describe('Answers to choose from'),
});

export const askUserQuestionTool: EngineTool<z.infer<typeof input>> = {
  name: 'ask_user_question',
  description:
    'Asks the user a question and waits for the answer. Use it only when you cannot go on without one.',
  input,
  effect: 'logged',
  run: async ({ question, options = [] }) => ({
    directive: 'ask',
    ask: { kind: 'question', question, options },
  }),
};
