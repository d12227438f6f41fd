import { router } from '../trpc';

export const acpRouter = router({});
