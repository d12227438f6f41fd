import { RateLimiterMemory } from 'rate-limiter-flexible';
import { signInMessage } from '@/server/protocol/accounts';
import { Refusal } from '@/server/protocol/refusal';

const WINDOW_SECONDS = 15 * 60;

/** One client's allowance. Past it, both functions reject with a `Refusal` whose code is `limit`. */
export interface Throttle {
  /** Runs a password check. Only a wrong password is counted against the client. */
  guess(email: string, isRight: () => Promise<boolean>): Promise<boolean>;
  signUp(): Promise<void>;
}

export type Throttles = (clientAddress: string) => Throttle;

export function createThrottles(): Throttles {
  const allowing = (points: number) => new RateLimiterMemory({ points, duration: WINDOW_SECONDS });
  // The tight limit is on the pair, so that one stranger cannot lock a person out.
  const byPair = allowing(10);
  const byAddress = allowing(100);
  const byEmail = allowing(100);
  const signUps = allowing(30);

  return (address) => ({
    async guess(email, isRight) {
      const pair = `${address} ${email}`;
      // Counted ahead of the check, or guesses sent all at once would all pass.
      await spend(byPair, pair);
      await spend(byAddress, address);
      await spend(byEmail, email);
      if (!(await isRight())) return false;
      await Promise.all([byPair.delete(pair), byAddress.reward(address), byEmail.reward(email)]);
      return true;
    },
    signUp: () => spend(signUps, address),
  });
}

async function spend(limiter: RateLimiterMemory, key: string): Promise<void> {
  await limiter.consume(key).catch(() => {
    throw new Refusal('limit', signInMessage('TooManyAttempts'));
  });
}
