import { readConfig } from '@/server/config';
import { startApp } from '@/server/main';

export async function serve({ dev }: { dev?: boolean }): Promise<void> {
  Object.assign(process.env, { NODE_ENV: dev ? 'development' : 'production' });
  const app = await startApp(readConfig(process.env), dev ? 'development' : 'production');
  const { publicUrl, sandboxes, logger } = app.services;
  const { shell } = sandboxes;

  const lines = [
    `Deputree is running at ${publicUrl}`,
    app.setupUrl && `Open this link to create the first account: ${app.setupUrl}`,
    shell.kind === 'limited' && `Agents get a limited shell. ${shell.reason} ${shell.fix}`,
  ];
  process.stdout.write(`\n${lines.filter(Boolean).join('\n')}\n\n`);

  process.on('unhandledRejection', (err) => logger.error({ err }, 'A background task failed'));
  for (const signal of ['SIGINT', 'SIGTERM']) {
    process.once(signal, () => void app.close().finally(() => process.exit()));
  }
}
