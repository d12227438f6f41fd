import { z } from 'zod';
import { Listing } from './listing';
import { patternSchema, search } from './search';
import type { WorkspaceTool } from './workspace-tool';

const MOST_FILES = 500;

const input = z.object({
  pattern: patternSchema.min(1).describe('Glob for file paths, such as *.md or src/**/*.js'),
  path: z.string().optional().describe('Folder to search. Omit for the whole workspace'),
});

export const globTool: WorkspaceTool<z.infer<typeof input>> = {
  name: 'Glob',
  description: 'Find files by name, at any depth. Returns one path a line. Skips files listed in .gitignore.',
  input,
  effect: 'read',
  async run({ pattern, path }, context) {
    const listing = new Listing(MOST_FILES);
    for await (const { file } of search(
      { path, glob: pattern, args: ['--files'], separator: '\0' },
      context,
    )) {
      if (!listing.add(file)) break;
    }
    return { text: listing.text({ empty: 'No files match.', full: 'Narrow the pattern or the path.' }) };
  },
};
