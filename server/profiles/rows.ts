import type { TeamTables } from '@/server/db/team-db';
import type { Definition } from './definition';

/** The `projectId` of a global profile's row. */
export const NO_PROJECT = '';

/** SQLite takes at most 999 values in one statement. */
const VERSIONS_PER_QUERY = 450;

export interface VersionRef {
  id: string;
  canonicalId: string;
  version: number;
}

export const versionKey = ({ id, version }: { id: string; version: number }) => `${id}@${version}`;

export function toDefinition(
  { id, canonicalId }: Pick<VersionRef, 'id' | 'canonicalId'>,
  { version, body, restFields }: { version: number; body: string; restFields: string | null },
): Definition {
  const definition = { id, canonicalId, version, profile: JSON.parse(body) };
  return restFields === null ? definition : { ...definition, restFields: JSON.parse(restFields) };
}

/** The versions that exist among those asked for, by `versionKey`. */
export async function readVersions(db: TeamTables, refs: VersionRef[]): Promise<Map<string, Definition>> {
  const definitions = new Map<string, Definition>();
  const byId = new Map(refs.map((ref) => [ref.id, ref]));
  for (let start = 0; start < refs.length; start += VERSIONS_PER_QUERY) {
    const batch = refs.slice(start, start + VERSIONS_PER_QUERY);
    const OR = [...new Set(batch.map((ref) => ref.version))].map((version) => ({
      version,
      profileId: { in: batch.filter((ref) => ref.version === version).map((ref) => ref.id) },
    }));
    const select = { profileId: true, version: true, body: true, restFields: true };
    for (const row of await db.profileVersion.findMany({ where: { OR }, select })) {
      const ref = byId.get(row.profileId);
      if (ref) definitions.set(versionKey({ id: ref.id, version: row.version }), toDefinition(ref, row));
    }
  }
  return definitions;
}
