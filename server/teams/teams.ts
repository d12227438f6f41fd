import type { TeamTables } from '@/server/db/team-db';
import type { Actor } from '@/server/protocol/actor';
import { newId } from '@/server/protocol/ids';
import { roleSchema } from '@/server/protocol/permissions';
import type { Services } from '@/server/services';
import { type Access, requireOperator } from './access';
import { storeApiKey } from './api-keys';
import { audit } from './audit';
import { revokeLinks } from './share-links';
import type { Person } from './sign-ins';

type Store = Pick<Services, 'database'>;

/** `tx` is a transaction of the installation. Returns the maker, at work in the new team. */
export async function storeTeam({ database }: Store, tx: TeamTables, actor: Actor, name: string) {
  const { id } = await tx.team.create({ data: { id: newId('team'), name } });
  const maker = { actor, db: database.team(id) };
  await audit(maker, tx, 'team.created', { name });
  return maker;
}

export async function storeOwnedTeam(
  services: Store,
  tx: TeamTables,
  owner: Actor,
  name: string,
): Promise<string> {
  const { teamId } = (await storeTeam(services, tx, owner, name)).db;
  await tx.membership.create({ data: { teamId, userId: owner.id, role: 'owner' } });
  return teamId;
}

/** The team that the installation's variables configure. */
export function findFirstTeam(tables: Pick<TeamTables, 'team'>) {
  return tables.team.findFirst({ orderBy: { createdAt: 'asc' } });
}

/** A team with no people, reached by the key that is returned. The key is an owner's, never the operator's. */
export async function createTeam(
  services: Store,
  access: Access,
  name: string,
): Promise<{ id: string; apiKey: string }> {
  requireOperator(access, 'create a team');
  return services.database.installation.$transaction(async (tx) => {
    const maker = await storeTeam(services, tx, access.actor, name);
    const { key } = await storeApiKey(maker, tx, { name: 'First key', role: 'owner', isOperator: false });
    return { id: maker.db.teamId, apiKey: key };
  });
}

/** Where sign-up is open, anyone can get a team by signing up, so a refusal would protect nothing. */
export function canCreateTeam({ config }: Pick<Services, 'config'>, person: Person): boolean {
  return person.isOperator || config.openSignUp;
}

export async function createOwnTeam(
  services: Pick<Services, 'database' | 'config'>,
  person: Person,
  name: string,
) {
  if (!canCreateTeam(services, person)) requireOperator(person, 'create a team');
  const id = await services.database.installation.$transaction((tx) =>
    storeOwnedTeam(services, tx, person.actor, name),
  );
  return { id, name };
}

export async function listTeamsOf({ database }: Store, userId: string) {
  const memberships = await database.installation.membership.findMany({
    where: { userId },
    select: { role: true, team: { select: { id: true, name: true } } },
    orderBy: { createdAt: 'asc' },
  });
  return memberships.map(({ team, role }) => ({ ...team, role: roleSchema.parse(role) }));
}

export async function getTeam({ db, role }: Access) {
  const team = await db.team.findFirstOrThrow({ select: { id: true, name: true, linksEnabled: true } });
  return { ...team, role };
}

export function renameTeam(access: Access, name: string): Promise<void> {
  return access.db.transaction(async (tx) => {
    await tx.team.updateMany({ data: { name } });
    await audit(access, tx, 'team.renamed', { name });
  });
}

/** Turning links off revokes those that are live, and turning them on again revives none. */
export async function setLinksEnabled(
  { bus }: Pick<Services, 'bus'>,
  access: Access,
  enabled: boolean,
): Promise<void> {
  await access.db.transaction(async (tx) => {
    await tx.team.updateMany({ data: { linksEnabled: enabled } });
    if (enabled) await audit(access, tx, 'links.enabled', {});
    else await audit(access, tx, 'links.disabled', { revoked: await revokeLinks(tx, {}) });
  });
  if (!enabled) bus.tellTeam(access.db.teamId, { type: 'access_changed' });
}
