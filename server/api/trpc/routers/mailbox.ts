import { router } from '../trpc';

export const mailboxRouter = router({});
