import { router } from '../trpc';

export const changeRequestRouter = router({});
