import { router } from '../trpc';

export const sharedRouter = router({});
