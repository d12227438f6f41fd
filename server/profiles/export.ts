import { shortNameOf } from '@/server/protocol/profile';
import { found } from '@/server/protocol/refusal';
import { toYaml } from './formats/yaml-profile';
import type { Library } from './library';

/** A YAML file for each profile. Delegates are spelled as canonical ids, which mean the same in any team. */
export async function exportProfiles(
  library: Library,
  ids: string[],
): Promise<{ path: string; content: string }[]> {
  const definitions = await library.find(ids.map((id) => ({ id })));
  const files = [];
  for (const [index, definition] of definitions.entries()) {
    const { canonicalId, profile } = found(definition, `The profile ${ids[index]}`);
    const members = await library.find(profile.roster);
    const roster = profile.roster.map((entry, at) => ({
      ...entry,
      id: members[at]?.canonicalId ?? entry.id,
    }));
    // Characters that Windows refuses in a file name, and the backslash that it takes for a folder.
    const path = `${canonicalId.replace(/[\\:*?"<>|%]/g, (symbol) => `%${symbol.charCodeAt(0).toString(16)}`)}.yaml`;
    files.push({ path, content: toYaml({ ...profile, roster }, shortNameOf(canonicalId)) });
  }
  return files;
}
