import { readFileSync } from 'node:fs';
import { packagePath } from '@/server/package-root';

/** The supervisor's modules by path below `folder`, since no sandbox sees the app's own folder. */
export function supervisorScripts(folder: string, ...others: string[]): Record<string, string> {
  const scripts = ['supervisor/supervisor.js', ...others].map((path) => [
    `${folder}/${path}`,
    readFileSync(packagePath(`server/sandbox/${path}`), 'utf8'),
  ]);
  return { ...Object.fromEntries(scripts), [`${folder}/package.json`]: '{"type":"module"}' };
}
