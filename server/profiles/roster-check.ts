import { LIMITS } from '@/server/protocol/limits';
import { DEFAULT_PROFILE, type RosterEntry, SELF, scopeOf } from '@/server/protocol/profile';
import { Refusal } from '@/server/protocol/refusal';
import type { Definition } from './definition';
import type { Library } from './library';
import { versionKey } from './rows';

const invalid = (message: string) => new Refusal('invalid', message);

export function cycleMessage(path: string[]): string {
  return `This roster makes a cycle: ${path.join(' → ')}. Remove one of these delegates.`;
}

/** Refuses a roster that `owner`, a canonical id, may not have. Returns it with every member's version pinned. */
export async function checkRoster(
  library: Library,
  owner: string,
  roster: RosterEntry[],
): Promise<RosterEntry[]> {
  if (roster.length > LIMITS.rosterEntries)
    throw invalid(`A roster has at most ${LIMITS.rosterEntries} entries.`);
  const members = await library.find(roster);
  const seen = new Set<string>();
  const pinned = roster.map((entry, index) => {
    const member = members[index];
    const canonicalId = entry.id === SELF ? SELF : (member?.canonicalId ?? entry.id);
    if (seen.has(canonicalId)) throw invalid(`The roster lists ${canonicalId} twice. Remove one.`);
    seen.add(canonicalId);
    if (entry.id === SELF) return entry;
    if (canonicalId === owner)
      throw invalid(`${cycleMessage([owner, owner])} For copies of itself, list "self".`);
    if (scopeOf(owner) === 'global' && scopeOf(canonicalId) === 'workspace') {
      throw invalid(`A global profile cannot delegate to ${canonicalId}, which belongs to one project.`);
    }
    if (member) return { ...entry, version: member.version };
    const what = entry.version === undefined ? entry.id : `version ${entry.version} of ${entry.id}`;
    throw invalid(`The roster lists ${what}, which does not exist or is archived.`);
  });
  await refuseCycle(library, owner, roster);
  return pinned;
}

/** Breadth first, so that the path named is a shortest one and each level is one batch. */
async function refuseCycle(library: Library, owner: string, roster: RosterEntry[]): Promise<void> {
  const visited = new Set<string>();
  let level = roster.map((entry) => ({ entry, path: [owner] }));
  while (level.length > 0) {
    const members = await library.find(level.map(({ entry }) => entry));
    const next: typeof level = [];
    for (const [index, step] of level.entries()) {
      const member: Definition | undefined = members[index];
      const path = [...step.path, member?.canonicalId ?? step.entry.id];
      // The owner may not be stored yet, and is then known only by its canonical id.
      if (path.at(-1) === owner) throw invalid(cycleMessage(path));
      if (!member || visited.has(versionKey(member))) continue;
      if (member.id === DEFAULT_PROFILE) throw invalid(cycleMessage([...path, owner]));
      visited.add(versionKey(member));
      for (const entry of await library.rosterOf(member)) next.push({ entry, path });
    }
    level = next;
  }
}
