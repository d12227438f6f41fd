import { exceedsBytes, formatBytes, LIMITS } from '@/server/protocol/limits';
import { FileFault } from './file-fault';
import { parseMarkdownProfile } from './markdown';
import type { ParsedProfile } from './parsed-profile';
import { toText } from './text';
import { parseYamlProfile } from './yaml-profile';

export const PROFILE_EXTENSION = /\.(md|markdown|ya?ml)$/i;

/** In one import or one repository. */
export const MOST_FILES = 1000;

export interface ProfileFile {
  path: string;
  content: string | Uint8Array;
}

/** Throws a `FileFault` for a file that cannot be used. */
export function parseProfileFile({ path, content }: ProfileFile): ParsedProfile {
  const extension = PROFILE_EXTENSION.exec(path)?.[1]?.toLowerCase();
  if (!extension) throw new FileFault('A profile is a .md, .yaml or .yml file.');
  const limit = LIMITS.profileFileBytes;
  if (typeof content === 'string' ? exceedsBytes(content, limit) : content.length > limit) {
    throw new FileFault(`It exceeds the limit of ${formatBytes(limit)} for a profile file.`);
  }
  const text = toText(content);
  if (extension.startsWith('y')) return parseYamlProfile(text);
  const fileName = path.split(/[\\/]/).at(-1) ?? path;
  return parseMarkdownProfile(text, fileName.replace(PROFILE_EXTENSION, ''));
}
