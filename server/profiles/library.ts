import type { TeamTables } from '@/server/db/team-db';
import {
  canonicalIdOf,
  DEFAULT_PROFILE,
  meaningsOf,
  type RosterEntry,
  SCOPES,
  SELF,
  scopeOf,
  shortNameOf,
} from '@/server/protocol/profile';
import { type HostProblems, whyUnavailable } from './availability';
import { BUILTINS } from './builtins';
import type { Definition } from './definition';
import { droppedDelegate } from './formats/parsed-profile';
import { type Discovery, discoverProfiles, keepRestrictions, type RepositoryFiles } from './repository';
import { NO_PROJECT, readVersions, type VersionRef, versionKey } from './rows';

const NOT_FOR_THE_COORDINATOR = [DEFAULT_PROFILE, 'builtin/junior-developer'];

/** Past this many ids, reading every row is cheaper than naming them. */
const IDS_PER_QUERY = 200;

export const isShortName = (id: string) =>
  id !== SELF && !id.includes('/') && !/^agent_[a-z\d]{20}$/.test(id);

type Wanted = Pick<RosterEntry, 'id' | 'version'>;

/**
 * The live profiles that one project can see, or a session with no project. It reads what it is asked for
 * in batches and remembers it, so it is made for one request and then dropped.
 */
export class Library {
  /** The latest version of each stored profile, by its id and by its canonical id. */
  private readonly latest = new Map<string, VersionRef | undefined>();
  private readonly versions = new Map<string, Definition>();
  /** Read only once an external profile has turned up. */
  private connections?: Map<string, { disabled: boolean }>;
  private hasEveryRow = false;
  private discovered?: Promise<Discovery>;

  constructor(
    private readonly db: TeamTables,
    private readonly projectId = NO_PROJECT,
    private readonly repository?: RepositoryFiles,
    private readonly host: HostProblems = {},
  ) {}

  /** Looks up `agent_…` and canonical ids, in one batch. The answers are in the order asked. */
  async find(wanted: Wanted[]): Promise<(Definition | undefined)[]> {
    await this.loadRows(wanted.map(({ id }) => id));
    const stored = wanted.map(({ id, version }) => {
      const latest = this.latest.get(id);
      if (!latest || (version ?? 0) > latest.version) return undefined;
      return { ...latest, version: version ?? latest.version };
    });
    await this.loadVersions(stored.filter((ref) => ref !== undefined));
    const needsFiles = wanted.some(({ id }) => scopeOf(id) === 'workspace');
    const files = needsFiles ? (await this.discovery()).profiles : undefined;
    return wanted.map(({ id, version = 1 }, index) => {
      const ref = stored[index];
      if (ref) return this.versions.get(versionKey(ref));
      if (version !== 1) return undefined;
      return files?.get(id) ?? BUILTINS.find((builtin) => builtin.id === id);
    });
  }

  /** The latest version of whatever a person means by an id or a short name. */
  async resolve(ref: string): Promise<Definition | undefined> {
    const ids = isShortName(ref) || ref.includes('/') ? meaningsOf(ref) : [ref];
    return (await this.find(ids.map((id) => ({ id })))).find(Boolean);
  }

  /** Turns the short names in a file's roster into canonical ids. Those that stand for nothing are set aside. */
  async spellOut(entries: RosterEntry[]): Promise<{ roster: RosterEntry[]; unknown: string[] }> {
    const files = this.repository && (await discoverProfiles(this.repository)).profiles;
    return this.spellOutAmong(entries, files ?? new Map());
  }

  discovery(): Promise<Discovery> {
    this.discovered ??= this.discover();
    return this.discovered;
  }

  /** Every profile, by canonical id. One that an admin stored replaces a repository's file of the same name. */
  async all(): Promise<Definition[]> {
    await this.loadRows();
    const files = (await this.discovery()).profiles;
    const stored = [...this.latest.values()].flatMap((ref) => ref?.canonicalId ?? []);
    const ids = new Set([...BUILTINS.map(({ id }) => id), ...stored, ...files.keys()]);
    const definitions = await this.find([...ids].sort().map((id) => ({ id })));
    return definitions.filter((definition) => definition !== undefined);
  }

  async rosterOf({ id, profile }: Definition): Promise<RosterEntry[]> {
    if (id !== DEFAULT_PROFILE || profile.roster.length > 0) return profile.roster;
    return [...byShortName(await this.all())]
      .filter(([, member]) => !NOT_FOR_THE_COORDINATOR.includes(member.id) && !this.whyUnavailable(member))
      .map(([name, member]) => ({ id: member.canonicalId, name }));
  }

  /** For a profile that this library has found. */
  whyUnavailable(definition: Definition): string | undefined {
    return whyUnavailable(definition, this.host, this.connections);
  }

  private async loadRows(ids?: string[]): Promise<void> {
    const unknown = ids?.filter((id) => !this.latest.has(id) && scopeOf(id) !== 'builtin' && id !== SELF);
    if (this.hasEveryRow || unknown?.length === 0) return;
    const named = unknown && unknown.length <= IDS_PER_QUERY ? unknown : undefined;
    const rows = await this.db.profile.findMany({
      where: {
        projectId: { in: [NO_PROJECT, this.projectId] },
        archivedAt: null,
        ...(named && { OR: [{ id: { in: named } }, { canonicalId: { in: named } }] }),
      },
      select: { id: true, canonicalId: true, version: true },
    });
    this.hasEveryRow = !named;
    for (const id of named ?? []) this.latest.set(id, undefined);
    for (const row of rows) this.latest.set(row.id, row).set(row.canonicalId, row);
  }

  private async loadVersions(refs: VersionRef[]): Promise<void> {
    const unread = refs.filter((ref) => !this.versions.has(versionKey(ref)));
    const read = await readVersions(this.db, unread);
    if (!this.connections && [...read.values()].some(({ profile }) => profile.external)) {
      const rows = await this.db.acpConnection.findMany({ select: { name: true, disabled: true } });
      this.connections = new Map(rows.map((row) => [row.name, row]));
    }
    for (const [key, definition] of read) this.versions.set(key, definition);
  }

  private async discover(): Promise<Discovery> {
    if (!this.repository) return { profiles: new Map(), brokenFiles: [] };
    const discovery = await discoverProfiles(this.repository);
    const profiles = new Map<string, Definition>();
    const files = [...discovery.profiles.values()];
    const replaced = await this.find(
      files.map(({ id }) => ({ id: canonicalIdOf('global', shortNameOf(id)) })),
    );
    for (const [index, file] of files.entries()) {
      const { roster, unknown } = await this.spellOutAmong(file.profile.roster, discovery.profiles);
      const warnings = [...(file.warnings ?? []), ...unknown.map(droppedDelegate)];
      const spelled = { ...file, profile: { ...file.profile, roster }, warnings };
      const global = replaced[index];
      profiles.set(file.id, global ? keepRestrictions(spelled, global) : spelled);
    }
    return { ...discovery, profiles };
  }

  private async spellOutAmong(entries: RosterEntry[], files: Map<string, Definition>) {
    await this.loadRows(entries.flatMap(({ id }) => (isShortName(id) ? meaningsOf(id) : [])));
    const exists = (id: string) =>
      this.latest.get(id) || files.has(id) || BUILTINS.some((each) => each.id === id);
    const roster: RosterEntry[] = [];
    const unknown: string[] = [];
    for (const entry of entries) {
      const id = isShortName(entry.id) ? meaningsOf(entry.id).find(exists) : entry.id;
      if (id) roster.push({ ...entry, id });
      else unknown.push(entry.id);
    }
    return { roster, unknown };
  }
}

/** What each short name stands for: a workspace profile replaces a global one, which replaces a built-in. */
export function byShortName(definitions: Definition[]): Map<string, Definition> {
  const widestFirst = [...SCOPES]
    .reverse()
    .flatMap((scope) => definitions.filter(({ canonicalId }) => scopeOf(canonicalId) === scope));
  return new Map(widestFirst.map((definition) => [shortNameOf(definition.canonicalId), definition]));
}
