import { router } from '../trpc';

export const threadRouter = router({});
