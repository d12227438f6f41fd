import { expect, onTestFinished } from 'vitest';
import { readConfig } from '@/server/config';
import { startApp as start } from '@/server/main';
import { serveScript } from '@/server/models/scripted/server';
import { accessFromKey } from '@/server/teams/api-keys';
import { freshStorage } from './databases';
import { API_KEY, modelVariables } from './server-process';

export { API_KEY };

/** Serves a script, and keeps every request that it was sent in `requests`. */
export async function startModel(script) {
  const requests = [];
  const model = await serveScript((request) => {
    requests.push(request);
    return script(request);
  });
  onTestFinished(() => model.close());
  return { ...model, requests };
}

/**
 * The whole server but for its pages, in this process, on a scripted model. `access` is that of the first
 * team's operator key. The test fails if the server logs an error, unless it empties `errors`.
 */
export async function startApp({ script = () => 'Done.', database = 'sqlite', env = {} } = {}) {
  const model = await startModel(script);
  const { dataDir, url } = await freshStorage(database);
  const variables = {
    PORT: '0',
    DEPUTREE_DATA_DIR: dataDir,
    DATABASE_URL: url,
    DEPUTREE_API_KEY: API_KEY,
    DEPUTREE_LOG_LEVEL: 'silent',
    DEPUTREE_MODEL_ATTEMPTS: '1',
    ...modelVariables(model.url),
    ...env,
  };
  const errors = [];
  let running;

  async function boot(changes = {}) {
    running = await start(readConfig({ ...variables, ...changes }), 'none');
    const { services, setupUrl } = running;
    services.logger.error = (details) => errors.push(details.err ?? details);
    const access = variables.DEPUTREE_API_KEY && (await accessFromKey(services, variables.DEPUTREE_API_KEY));
    return { services, setupUrl, access, url: services.publicUrl };
  }

  const app = {
    ...(await boot()),
    model,
    dataDir,
    variables,
    errors,
    stop: () => running.close(),
    /** Stops sessions where they are, and starts again on the same data. */
    async restart(changes) {
      await running.close();
      Object.assign(app, await boot(changes));
    },
  };
  onTestFinished(async () => {
    await running.close();
    if (errors.length > 0) expect(errors).toEqual([]);
  });
  return app;
}
