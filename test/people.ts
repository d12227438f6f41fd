import { randomUUID } from 'node:crypto';
import { createTRPCClient, httpLink } from '@trpc/client';
import type { AppRouter } from '@/server/api/trpc/root';
import { TEAM_HEADER } from '@/server/protocol/accounts';
import { newId } from '@/server/protocol/ids';
import { hashPassword } from '@/server/teams/passwords';
import { findFirstTeam } from '@/server/teams/teams';

export const PASSWORD = 'correct horse battery';

let passwordHash;

/** A tRPC client over HTTP. With no cookie, it is a stranger's. */
export function trpcClient(url, { cookie = '', teamId = '', headers = {} } = {}) {
  const all = { ...(cookie && { cookie }), ...(teamId && { [TEAM_HEADER]: teamId }), ...headers };
  return createTRPCClient<AppRouter>({ links: [httpLink({ url: `${url}/api/trpc`, headers: all })] });
}

/** Keeps cookies from one request to the next, and follows no redirect. */
export function newBrowser(url, headers = {}) {
  const jar = new Map();
  const cookie = () => [...jar].map((pair) => pair.join('=')).join('; ');

  async function visit(address, form?) {
    const response = await fetch(new URL(address, url), {
      redirect: 'manual',
      headers: { ...headers, cookie: cookie() },
      ...(form && { method: 'POST', body: new URLSearchParams(form) }),
    });
    for (const line of response.headers.getSetCookie()) {
      const [, name, value] = line.match(/^([^=]+)=([^;]*)/);
      if (value) jar.set(name, value);
      else jar.delete(name);
    }
    return response;
  }

  /** Posts to next-auth as its client does, and returns where that would go next. */
  async function postAuth(action, fields = {}) {
    const { csrfToken } = await (await visit('/api/auth/csrf')).json();
    const response = await visit(`/api/auth/${action}`, { ...fields, csrfToken, json: 'true' });
    return new URL((await response.json()).url);
  }

  return { cookie, visit, postAuth };
}

/** `error` is null if it worked. */
export async function signIn(url, email, password = PASSWORD) {
  const browser = newBrowser(url);
  const next = await browser.postAuth('callback/credentials', { email, password });
  return { error: next.searchParams.get('error'), cookie: browser.cookie(), browser };
}

/**
 * A new person, signed in over HTTP. They join the team `teamId`, or else the first team; `teamId: 'new'`
 * makes one for them.
 */
export async function addPerson(
  { services },
  { role = 'owner', teamId = '', isOperator = false, name = 'Tester' } = {},
) {
  const { installation } = services.database;
  const chosen = teamId === 'new' ? undefined : teamId || (await findFirstTeam(installation))?.id;
  const team =
    chosen ?? (await installation.team.create({ data: { id: newId('team'), name: 'Test team' } })).id;
  const user = { id: newId('user'), name, email: `${randomUUID()}@example.com` };
  passwordHash ??= await hashPassword(PASSWORD);
  await installation.user.create({
    data: { ...user, passwordHash, isOperator, memberships: { create: { teamId: team, role } } },
  });
  const { error, cookie, browser } = await signIn(services.publicUrl, user.email);
  if (error) throw new Error(`Signing in failed: ${error}`);
  return {
    ...user,
    teamId: team,
    cookie,
    browser,
    trpc: trpcClient(services.publicUrl, { cookie, teamId: team }),
  };
}
