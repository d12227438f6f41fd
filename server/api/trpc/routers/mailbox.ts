import { z } from 'zod';
import { answerSchema } from '@/server/protocol/commands';
import { messageTextSchema } from '@/server/protocol/limits';
import { submit } from '@/server/sessions/submit';
import { router, teamProcedure } from '../trpc';
import { sessionInput } from './session';

export const mailboxRouter = router({
  /** With no thread, to the coordinator. */
  send: teamProcedure('sessions:run')
    .input(sessionInput.extend({ threadId: z.string().optional(), text: messageTextSchema }))
    .mutation(async ({ ctx, input: { sessionId, ...message } }) => {
      await submit(ctx.services, ctx.access, sessionId, [{ type: 'message', ...message }]);
    }),

  answer: teamProcedure('calls:approve')
    .input(sessionInput.extend({ callId: z.string(), answer: answerSchema }))
    .mutation(async ({ ctx, input: { sessionId, ...reply } }) => {
      await submit(ctx.services, ctx.access, sessionId, [{ type: 'answer', ...reply }]);
    }),
});
