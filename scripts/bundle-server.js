import { fileURLToPath } from 'node:url';

const ENTRY_POINTS = { cli: 'server/cli/index.ts', 'sqlite-worker': 'server/db/sqlite/worker.ts' };

/**
 * @param {(keyof typeof ENTRY_POINTS)[]} [names]
 * @returns {import('esbuild').BuildOptions}
 */
export function serverBundle(names = ['cli', 'sqlite-worker']) {
  return {
    absWorkingDir: fileURLToPath(new URL('..', import.meta.url)),
    entryPoints: names.map((name) => ({ in: ENTRY_POINTS[name], out: name })),
    outdir: 'dist',
    bundle: true,
    // Splitting keeps what is imported lazily, such as the other database's client, out of start-up.
    splitting: true,
    packages: 'external',
    platform: 'node',
    format: 'esm',
    target: 'node20',
    sourcemap: true,
    logLevel: 'warning',
  };
}
