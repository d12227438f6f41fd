import { startApp } from '@/test/app';
import { trpcClient } from '@/test/people';

/** A server with no team, key or model but those that `env` gives. */
export async function startInstallation(database = 'sqlite', env = {}) {
  const bare = { DEPUTREE_API_KEY: '', DEPUTREE_MODEL_URL: '', DEPUTREE_MODEL: '' };
  const app = await startApp({ database, env: { ...bare, ...env } });
  const current = () => ({
    ...app,
    tables: app.services.database.installation,
    stranger: trpcClient(app.url),
    restart: (changes?) => app.restart(changes).then(current),
  });
  return current();
}

export function tokenOf(link) {
  const url = new URL(link);
  return url.searchParams.get('token') ?? url.pathname.split('/').at(-1);
}

/** The code and message of a refused tRPC call, as `CODE: message`. */
export function refusalOf(call) {
  return call.then(
    () => 'not refused',
    (error) => `${error.data?.code}: ${error.message}`,
  );
}

/** Grows by one whenever the team's streams are told to check their access again. */
export function watchAccessChanges({ services }, teamId) {
  const changes = [];
  services.bus.onTeam(teamId, (notice) => notice.type === 'access_changed' && changes.push(notice));
  return changes;
}
