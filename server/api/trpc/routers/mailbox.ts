import { z } from 'zod';
import { answerSchema } from '@/server/protocol/commands';
import { lineUpTo, messageTextSchema } from '@/server/protocol/limits';
import { runProfile } from '@/server/sessions/run-profile';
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

  /** Runs a profile directly, as a child of the coordinator. */
  runProfile: teamProcedure('sessions:run')
    .input(sessionInput.extend({ name: lineUpTo(300), text: messageTextSchema }))
    .mutation(({ ctx, input: { sessionId, ...request } }) =>
      runProfile(ctx.services, ctx.access, sessionId, request),
    ),

  answer: teamProcedure('calls:approve')
    .input(sessionInput.extend({ callId: z.string(), answer: answerSchema }))
    .mutation(async ({ ctx, input: { sessionId, ...reply } }) => {
      await submit(ctx.services, ctx.access, sessionId, [{ type: 'answer', ...reply }]);
    }),
});
