import { constants } from 'node:fs';
import { type FileHandle, open, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { formatBytes, LIMITS } from '@/server/protocol/limits';
import { Refusal } from '@/server/protocol/refusal';
import { FileFault } from './formats/file-fault';
import { splitFrontmatter, toText } from './formats/text';
import { parseFields } from './formats/yaml-fields';

const FOLDERS = ['.deputree/fork-profiles', '.qwen/fork-profiles'];
const PROFILE_NAME = /^[\p{L}\p{N}_-][\p{L}\p{N}_.-]{0,99}$/u;
const TOOL_PATTERN = /^(?:[\w.-]+|mcp__\*|mcp__[\w.-]+__[\w.-]*\*)$/;

export const forkToolsSchema = z.array(
  z.string().regex(TOOL_PATTERN, {
    error: ({ input }) =>
      `${JSON.stringify(input)} is not a tool pattern. Use an exact tool name, mcp__server, mcp__* or a trailing pattern such as mcp__github__read_*, with no white space`,
  }),
);

export function forkAllows(patterns: readonly string[], toolName: string): boolean {
  return patterns.some((pattern) => {
    if (pattern.endsWith('*')) return toolName.startsWith(pattern.slice(0, -1));
    const namesServer = pattern.startsWith('mcp__') && pattern.split('__').length === 2;
    return toolName === pattern || (namesServer && toolName.startsWith(`${pattern}__`));
  });
}

const forkProfileSchema = z.object({
  tools: forkToolsSchema,
  promptHint: z.string().max(200, 'Must be at most 200 characters').optional(),
});
export type ForkProfile = z.infer<typeof forkProfileSchema>;

/** `root` is a folder that agents write to, so nothing in it is taken to be what it seems. */
export async function readForkProfile(root: string, name: string): Promise<ForkProfile> {
  if (!PROFILE_NAME.test(name)) {
    throw new Refusal('invalid', 'fork_profile must be the name of a file, with no folder and no ".md".');
  }
  for (const folder of FOLDERS) {
    try {
      const bytes = await readInside(join(await realpath(root), folder), `${name}.md`);
      if (bytes) return parseForkProfile(toText(bytes));
    } catch (error) {
      // The system's own messages hold paths of the host.
      const fault =
        error instanceof FileFault ? error : new FileFault('It cannot be read as a regular file.');
      throw new Refusal('invalid', fault.describe(`${folder}/${name}.md`), { cause: error });
    }
  }
  throw new Refusal('not_found', `There is no fork profile ${name}.md in ${FOLDERS.join(' or ')}.`);
}

function parseForkProfile(text: string): ForkProfile {
  const { frontmatter, firstLine, body } = splitFrontmatter(text);
  if (body) throw new FileFault('A fork profile holds frontmatter only. Move the text into promptHint.');
  return parseFields(frontmatter, firstLine).as(forkProfileSchema);
}

async function readInside(folder: string, name: string): Promise<Uint8Array | undefined> {
  const path = await realpath(join(folder, name)).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== 'ENOENT' && error.code !== 'ENOTDIR') throw error;
  });
  if (!path) return undefined;
  if (!path.startsWith(folder + sep)) throw new FileFault('It is a link that leads out of its folder.');
  // Without O_NONBLOCK, opening a FIFO waits for a writer for ever.
  const file = await open(path, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    await requireRegularFileAt(path, file);
    const bytes = await buffer(file.createReadStream({ end: LIMITS.forkProfileBytes, autoClose: false }));
    if (bytes.length <= LIMITS.forkProfileBytes) return bytes;
    throw new FileFault(`It exceeds the limit of ${formatBytes(LIMITS.forkProfileBytes)}.`);
  } finally {
    await file.close();
  }
}

/** A folder on the way may have been swapped for a link between resolving the path and opening it. */
async function requireRegularFileAt(path: string, file: FileHandle): Promise<void> {
  const opened = await file.stat();
  if (!opened.isFile()) throw new FileFault('It is not a regular file.');
  const location = await realpath(process.platform === 'linux' ? `/proc/self/fd/${file.fd}` : path);
  if (location !== path || (await stat(path)).ino !== opened.ino) {
    throw new FileFault('It changed while it was being read. Try again.');
  }
}
