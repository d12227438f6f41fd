import type { Rows } from '@/server/db/database';
import type { TeamTables } from '@/server/db/team-db';
import { found } from '@/server/protocol/refusal';
import type { Definition } from './definition';
import { readVersions, toDefinition, versionKey } from './rows';

/** An archived row's canonical id goes on with this and its id, which frees the name. No live id has a space. */
export const ARCHIVED_MARK = ' ';

export interface StoredProfile extends Definition {
  projectId?: string;
  createdAt: Date;
  updatedAt: Date;
  archivedAt: Date | null;
}

function withRow(row: Rows.Profile, definition: Definition): StoredProfile {
  const { projectId, createdAt, updatedAt, archivedAt } = row;
  const [canonicalId = ''] = row.canonicalId.split(ARCHIVED_MARK);
  return { ...definition, canonicalId, projectId: projectId || undefined, createdAt, updatedAt, archivedAt };
}

export function toStoredProfile(row: Rows.Profile, version: Rows.ProfileVersion): StoredProfile {
  const stored = withRow(row, toDefinition(row, version));
  return version.version === row.version ? stored : { ...stored, updatedAt: version.createdAt };
}

async function getRow(db: TeamTables, id: string): Promise<Rows.Profile> {
  return found(await db.profile.findFirst({ where: { id } }), `The profile ${id}`);
}

/** A stored profile, archived or not, at its latest version unless one is named. */
export async function getProfile(db: TeamTables, id: string, version?: number): Promise<StoredProfile> {
  const row = await getRow(db, id);
  const wanted = version ?? row.version;
  const saved =
    wanted > row.version
      ? null
      : await db.profileVersion.findFirst({ where: { profileId: id, version: wanted } });
  return toStoredProfile(row, found(saved, `Version ${version} of the profile ${id}`));
}

/** Newest first. `before` is the last version of the previous page. */
export async function listVersions(db: TeamTables, id: string, page: { limit: number; before?: number }) {
  const row = await getRow(db, id);
  const versions = await db.profileVersion.findMany({
    where: { profileId: id, version: { lt: Math.min(page.before ?? Infinity, row.version + 1) } },
    orderBy: { version: 'desc' },
    take: page.limit + 1,
  });
  return {
    items: versions
      .slice(0, page.limit)
      .map((version) => ({ ...toStoredProfile(row, version), authorName: version.authorName })),
    hasMore: versions.length > page.limit,
  };
}

export interface ProfilePage {
  limit: number;
  /** The id of the last profile of the previous page. */
  after?: string;
  /** By creation time; newest first unless told. */
  order?: 'asc' | 'desc';
  includeArchived?: boolean;
  createdAt?: { gt?: Date; gte?: Date; lt?: Date; lte?: Date };
}

/** The team's stored profiles, of every scope. */
export async function listProfiles(db: TeamTables, page: ProfilePage) {
  const { limit, after, order = 'desc', includeArchived, createdAt } = page;
  const last = after === undefined ? undefined : await getRow(db, after);
  const past = order === 'desc' ? 'lt' : 'gt';
  const rows = await db.profile.findMany({
    where: {
      createdAt,
      archivedAt: includeArchived ? undefined : null,
      OR: last && [
        { createdAt: { [past]: last.createdAt } },
        { createdAt: last.createdAt, id: { [past]: last.id } },
      ],
    },
    orderBy: [{ createdAt: order }, { id: order }],
    take: limit + 1,
  });
  const shown = rows.slice(0, limit);
  const definitions = await readVersions(db, shown);
  return {
    items: shown.map((row) => withRow(row, found(definitions.get(versionKey(row)), `The profile ${row.id}`))),
    hasMore: rows.length > limit,
  };
}
