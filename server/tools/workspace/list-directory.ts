import { z } from 'zod';
import { Listing } from './listing';
import type { WorkspaceTool } from './workspace-tool';

const MOST_ENTRIES = 1000;

const input = z.object({
  path: z.string().default('.').describe('Folder to list. Use . for the top of the workspace'),
});

export const listDirectoryTool: WorkspaceTool<z.infer<typeof input>> = {
  name: 'ListDirectory',
  description: 'List what one folder holds, one name a line. Names of folders end with /.',
  input,
  effect: 'read',
  async run({ path }, { sandbox }) {
    const listing = new Listing(MOST_ENTRIES);
    for (const entry of sandbox.files.list(path)) {
      if (!listing.add(entry.isDirectory() ? `${entry.name}/` : entry.name)) break;
    }
    return { text: listing.text({ empty: 'The folder is empty.', full: 'Use Glob to find the others.' }) };
  },
};
