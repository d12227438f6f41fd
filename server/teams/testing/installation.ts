import { onTestFinished } from 'vitest';
import { readConfig } from '@/server/config';
import { startApp } from '@/server/main';
import { freshStorage } from '@/test/databases';
import { trpcClient } from '@/test/people';

/** A server with no team, key or model but those that `env` gives. It can be restarted with other variables. */
export async function startInstallation(kind = 'sqlite', env = {}, storage?) {
  storage ??= await freshStorage(kind);
  const variables = { PORT: '0', DEPUTREE_DATA_DIR: storage.dataDir, DATABASE_URL: storage.url };
  const app = await startApp(readConfig({ ...variables, DEPUTREE_LOG_LEVEL: 'error', ...env }), 'none');
  onTestFinished(() => app.close());
  const url = app.services.publicUrl;
  return {
    ...app,
    url,
    tables: app.services.database.installation,
    stranger: trpcClient(url),
    async restart(nextEnv = env) {
      await app.close();
      return startInstallation(kind, nextEnv, storage);
    },
  };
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
