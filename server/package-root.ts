import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';

// A package can resolve its own name, which gives the same folder from the sources and from the bundle.
const root = dirname(createRequire(import.meta.url).resolve('deputree/package.json'));

/** The absolute path of a file that ships with Deputree, such as a prompt or a migration. */
export function packagePath(...segments: string[]): string {
  return join(root, ...segments);
}
