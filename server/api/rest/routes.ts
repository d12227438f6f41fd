import { agentRoutes } from './agents/routes';
import { environmentRoutes } from './environments';
import { eventRoutes } from './events/routes';
import { fileRoutes } from './files';
import { profileExportRoutes } from './profile-export';
import { projectRoutes } from './projects';
import type { Route } from './route';
import { resourceRoutes } from './sessions/resource-routes';
import { sessionRoutes } from './sessions/routes';
import { threadRoutes } from './sessions/threads';
import { teamRoutes } from './teams';
import { vaultRoutes } from './vaults';
import { webhookRoutes } from './webhooks';

/** Every route of the REST API, and who may call it. */
export const ROUTES: Route[] = [
  ...agentRoutes,
  ...environmentRoutes,
  ...sessionRoutes,
  ...threadRoutes,
  ...eventRoutes,
  ...resourceRoutes,
  ...fileRoutes,
  ...webhookRoutes,
  ...projectRoutes,
  ...vaultRoutes,
  ...profileExportRoutes,
  ...teamRoutes,
];
