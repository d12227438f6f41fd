import { router } from '../trpc';

export const projectRouter = router({});
