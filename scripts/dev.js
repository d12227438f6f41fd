import { spawn } from 'node:child_process';
import { rmSync } from 'node:fs';
import { serverBundle } from './bundle-server.js';
import { install } from './prepare.js';

await install();
rmSync('dist/.stamp', { force: true });

// Next reloads the pages. The server is rebuilt by esbuild, and Node restarts it.
const bundler = await (await import('esbuild')).context(serverBundle());
await bundler.rebuild();
await bundler.watch();
const server = spawn(
  process.execPath,
  ['--watch-path=dist', '--enable-source-maps', 'dist/cli.js', 'serve', '--dev'],
  {
    stdio: 'inherit',
  },
);
for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM']))
  process.on(signal, () => server.kill(signal));
server.on('exit', (code) => process.exit(code));
