import { accountRouter } from './routers/account';
import { acpRouter } from './routers/acp';
import { changeRequestRouter } from './routers/change-request';
import { dashboardRouter } from './routers/dashboard';
import { environmentRouter } from './routers/environment';
import { mailboxRouter } from './routers/mailbox';
import { mcpRouter } from './routers/mcp';
import { modelsRouter } from './routers/models';
import { profileRouter } from './routers/profile';
import { projectRouter } from './routers/project';
import { sessionRouter } from './routers/session';
import { sharedRouter } from './routers/shared';
import { teamRouter } from './routers/team';
import { threadRouter } from './routers/thread';
import { router } from './trpc';

export const appRouter = router({
  account: accountRouter,
  team: teamRouter,
  shared: sharedRouter,
  models: modelsRouter,
  profile: profileRouter,
  session: sessionRouter,
  thread: threadRouter,
  mailbox: mailboxRouter,
  dashboard: dashboardRouter,
  project: projectRouter,
  changeRequest: changeRequestRouter,
  environment: environmentRouter,
  mcp: mcpRouter,
  acp: acpRouter,
});

export type AppRouter = typeof appRouter;
