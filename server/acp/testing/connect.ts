import { join } from 'node:path';
import { build } from 'esbuild';
import { acpDraftSchema } from '@/server/protocol/acp';
import { saveConnection } from '../connections';

export const TOKEN = 'a-dummy-token-for-tests';

/** Sandboxes never see the app's folder, so the test agent is bundled into one of its own. */
export async function installTestAgent(folder) {
  const outfile = join(folder, 'agent.mjs');
  const entryPoints = [join(import.meta.dirname, 'agent.js')];
  await build({ entryPoints, outfile, bundle: true, platform: 'node', format: 'esm' });
  return { command: `node ${outfile}`, folders: [folder], secrets: { TOKEN } };
}

export function connect({ services, access }, fields) {
  return saveConnection(services, access, acpDraftSchema.parse({ name: 'guest', isNew: true, ...fields }));
}

/** A member for `crewOf`. */
export function external(mutatesWorkspace, connection = 'guest') {
  return {
    tools: [],
    external: { connection, mutatesWorkspace },
    access: mutatesWorkspace ? 'write' : 'read',
  };
}
