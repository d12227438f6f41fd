import { z } from 'zod';
import { Listing } from './listing';
import { patternSchema, search } from './search';
import type { WorkspaceTool } from './workspace-tool';

const MOST_MATCHES = 200;
const FORMAT = ['--with-filename', '--line-number', '--crlf', '--max-columns=400', '--max-columns-preview'];

const input = z.object({
  pattern: patternSchema.min(1).describe('Regular expression to find. Start it with (?i) to ignore case'),
  path: z.string().optional().describe('File or folder to search. Omit for the whole workspace'),
  glob: patternSchema.optional().describe('Search only files that match this glob, such as *.js'),
});

export const grepTool: WorkspaceTool<z.infer<typeof input>> = {
  name: 'Grep',
  description:
    'Search the text of files. Returns matching lines as path:line:text. Skips files listed in .gitignore.',
  input,
  effect: 'read',
  async run({ pattern, path, glob }, context) {
    const listing = new Listing(MOST_MATCHES);
    const args = [...FORMAT, `--regexp=${pattern}`];
    for await (const { file, detail } of search({ path, glob, args, separator: '\n' }, context)) {
      if (detail && !listing.add(`${file}:${detail.replace(/\r$/, '')}`)) break;
    }
    return {
      text: listing.text({ empty: 'No matches.', full: 'Narrow the pattern, the path or the glob.' }),
    };
  },
};
