import { router } from '../trpc';

export const environmentRouter = router({});
