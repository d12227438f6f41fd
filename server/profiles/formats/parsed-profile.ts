import type { Profile } from '@/server/protocol/profile';
import { FileFault } from './file-fault';

export interface ParsedProfile {
  /** Its roster holds ids, or short names where the file is Markdown. */
  profile: Profile;
  shortName: string;
  warnings: string[];
  /** Where to point when the name or the roster is refused. */
  lines: { name?: number; roster?: number };
}

export function ignoredKeys(keys: Iterable<string>, known: readonly string[]): string[] {
  const ignored = [...keys].filter((key) => !known.includes(key));
  return ignored.length > 0 ? [`These keys mean nothing here and were ignored: ${ignored.join(', ')}.`] : [];
}

export function nameTaken({ shortName, lines }: ParsedProfile, otherPath: string): FileFault {
  return new FileFault(
    `The name ${shortName} is already used by ${otherPath}. Rename one of them.`,
    lines.name,
  );
}

export function droppedDelegate(name: string): string {
  return `The delegate ${name} does not exist, so it was dropped.`;
}
