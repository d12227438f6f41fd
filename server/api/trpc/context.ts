import type { IncomingMessage } from 'node:http';
import { TEAM_HEADER } from '@/server/protocol/accounts';
import { Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import type { Access } from '@/server/teams/access';
import { accessOfPerson, type Person, requirePerson } from '@/server/teams/sign-ins';
import type { Throttle, Throttles } from '@/server/teams/throttle';
import { personFromCookies } from '../auth/identify';
import { clientAddress } from '../auth/origin';

export interface Context {
  services: Services;
  throttle: Throttle;
  /** Whoever is signed in, if anyone is. */
  person(): Promise<Person | undefined>;
  /** The signed-in person in the team that the request names. Rejects with a `Refusal` for anyone else. */
  access(): Promise<Access>;
}

/** The calls of a batch share one context, so they look the caller up once. */
export function createContext(services: Services, throttles: Throttles, request: IncomingMessage): Context {
  const person = once(() => personFromCookies(services, request));
  const access = once(async () => {
    const caller = requirePerson(await person());
    const teamId = request.headers[TEAM_HEADER];
    if (typeof teamId !== 'string') throw new Refusal('invalid', `Name a team in the header ${TEAM_HEADER}.`);
    return accessOfPerson(services, caller, teamId);
  });
  return { services, throttle: throttles(clientAddress(services, request)), person, access };
}

function once<Result>(load: () => Promise<Result>): () => Promise<Result> {
  let loading: Promise<Result> | undefined;
  return () => (loading ??= load());
}
