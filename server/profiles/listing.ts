import { SELF, scopeOf, shortNameOf } from '@/server/protocol/profile';
import { found } from '@/server/protocol/refusal';
import { accessOf, type Definition } from './definition';
import { toYaml } from './formats/yaml-profile';
import { byShortName, type Library } from './library';

export type ProfileSummary = Awaited<ReturnType<typeof summarize>>;

/** Every profile that the library holds, and the files of its repository that could not be read. */
export async function listLibrary(library: Library) {
  const definitions = await library.all();
  const winners = byShortName(definitions);
  const profiles: ProfileSummary[] = [];
  for (const definition of definitions) {
    profiles.push(await summarize(library, definition, winners.get(shortNameOf(definition.canonicalId))));
  }
  const { profiles: files, brokenFiles } = await library.discovery();
  const replacedFiles = definitions.flatMap(({ canonicalId, path }) => {
    const file = path ? undefined : files.get(canonicalId)?.path;
    const cause = `It is not used, since the project has a saved profile ${canonicalId}.`;
    return file ? { path: file, error: { message: `${file}: ${cause}`, cause } } : [];
  });
  return { profiles, brokenFiles: [...brokenFiles, ...replacedFiles] };
}

/** A profile's summary, with all of its settings. */
export async function describeProfile(library: Library, id: string) {
  const definition = found(await library.resolve(id), `The profile ${id}`);
  const winner = await library.resolve(shortNameOf(definition.canonicalId));
  const { profile } = definition;
  return { ...(await summarize(library, definition, winner)), profile, yaml: toYaml(profile) };
}

/** `winner` is the profile that its short name stands for. */
async function summarize(library: Library, definition: Definition, winner = definition) {
  const { id, canonicalId, version, profile, path, warnings = [] } = definition;
  const roster = await library.rosterOf(definition);
  const members = await library.find(roster);
  const gone = roster.filter((entry, index) => entry.id !== SELF && !members[index]);
  return {
    id,
    canonicalId,
    /** What to type after `/subagent`, unless the profile is shadowed. */
    shortName: shortNameOf(canonicalId),
    name: profile.name,
    description: profile.description,
    version,
    scope: scopeOf(canonicalId) ?? 'global',
    kind: profile.external ? ('external' as const) : ('inner' as const),
    role: profile.external ? undefined : profile.model,
    tools: profile.tools,
    access: accessOf(definition),
    /** Canonical ids, and `self`. */
    delegates: roster.map((entry, index) => members[index]?.canonicalId ?? entry.id),
    path,
    /** The canonical id of the profile that takes this one's short name. */
    shadowedBy: winner.canonicalId === canonicalId ? undefined : winner.canonicalId,
    /** Why it cannot run, if it cannot. */
    unavailable: library.whyUnavailable(definition),
    warnings: [
      ...warnings,
      ...gone.map((entry) => `The delegate ${entry.id} does not exist or is archived, so it is left out.`),
    ],
  };
}
