import { agentRoutes } from './agents/routes';
import { environmentRoutes } from './environments';
import { eventRoutes } from './events/routes';
import { projectRoutes } from './projects';
import type { Route } from './route';
import { sessionRoutes } from './sessions/routes';
import { threadRoutes } from './sessions/threads';
import { teamRoutes } from './teams';

/** Every route of the REST API, and who may call it. */
export const ROUTES: Route[] = [
  ...agentRoutes,
  ...environmentRoutes,
  ...sessionRoutes,
  ...threadRoutes,
  ...eventRoutes,
  ...projectRoutes,
  ...teamRoutes,
];
