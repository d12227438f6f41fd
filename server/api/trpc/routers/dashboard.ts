import { z } from 'zod';
import { startDemo } from '@/server/demo/start-demo';
import { budgetSchema } from '@/server/protocol/budget';
import { lineUpTo, messageTextSchema } from '@/server/protocol/limits';
import { sessionOptionsSchema } from '@/server/protocol/session-settings';
import { startSession } from '@/server/sessions/start-session';
import { requirePermission } from '@/server/teams/access';
import { router, teamProcedure } from '../trpc';

const newSessionSchema = z.object({
  text: messageTextSchema,
  profile: lineUpTo(300).default('builtin/coordinator'),
  project: z.object({ id: lineUpTo(100), branch: lineUpTo(300).optional() }).optional(),
  options: sessionOptionsSchema.prefault({}),
  budget: budgetSchema.optional(),
});

export const dashboardRouter = router({
  start: teamProcedure('sessions:run')
    .input(newSessionSchema)
    .mutation(({ ctx, input: { text, profile, ...request } }) => {
      if (request.budget) requirePermission(ctx.access, 'budgets:manage');
      return startSession(ctx.services, ctx.access, {
        ...request,
        profile: { ref: profile },
        headless: false,
        commands: [{ type: 'message', text }],
      });
    }),

  startDemo: teamProcedure('sessions:run').mutation(({ ctx }) => startDemo(ctx.services, ctx.access)),
});
