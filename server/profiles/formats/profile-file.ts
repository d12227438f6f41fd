import { formatBytes, LIMITS } from '@/server/protocol/limits';
import { PROFILE_EXTENSION } from '@/server/protocol/profile';
import { FileFault } from './file-fault';
import { parseMarkdownProfile } from './markdown';
import type { ParsedProfile } from './parsed-profile';
import { toText } from './text';
import { parseYamlProfile } from './yaml-profile';

export interface ProfileFile {
  path: string;
  content: string | Uint8Array;
}

/** Throws a `FileFault` for a file that cannot be used. */
export function parseProfileFile({ path, content }: ProfileFile): ParsedProfile {
  if (!PROFILE_EXTENSION.test(path)) throw new FileFault('A profile is a .md, .yaml or .yml file.');
  if (Buffer.byteLength(content) > LIMITS.profileFileBytes) {
    throw new FileFault(
      `It exceeds the limit of ${formatBytes(LIMITS.profileFileBytes)} for a profile file.`,
    );
  }
  const text = toText(content);
  if (/\.ya?ml$/i.test(path)) return parseYamlProfile(text);
  const fileName = path.split(/[\\/]/).at(-1) ?? path;
  return parseMarkdownProfile(text, fileName.replace(PROFILE_EXTENSION, ''));
}
