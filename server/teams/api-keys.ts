import type { TeamTables } from '@/server/db/team-db';
import { newId } from '@/server/protocol/ids';
import { type Role, roleSchema } from '@/server/protocol/permissions';
import { found, Refusal } from '@/server/protocol/refusal';
import type { Services } from '@/server/services';
import { type Access, holdMembership, requireCovering, requireOperator } from './access';
import { audit } from './audit';
import { hashToken, newToken } from './tokens';

export interface KeySettings {
  name: string;
  role: Role;
  isOperator: boolean;
}

export async function accessFromKey({ database }: Pick<Services, 'database'>, key: string): Promise<Access> {
  const findKey = () =>
    database.installation.apiKey.findFirst({
      where: { keyHash: hashToken(key), revokedAt: null },
      select: { id: true, teamId: true, name: true, role: true, isOperator: true },
    });
  const row = await findKey();
  if (!row) throw new Refusal('unauthenticated', 'The API key is wrong or was revoked.');
  return {
    actor: { id: row.id, name: row.name },
    role: roleSchema.parse(row.role),
    isOperator: row.isOperator,
    db: database.team(row.teamId),
    isStillValid: async () => (await findKey()) !== null,
  };
}

/** This is the only time that the key can be read. */
export function createApiKey(access: Access, settings: KeySettings) {
  requireCovering(access, settings.role);
  if (settings.isOperator) requireOperator(access, "give a key the operator's rights");
  return access.db.transaction(async (tx) => {
    await holdMembership(access, tx);
    return storeApiKey(access, tx, settings);
  });
}

export async function storeApiKey(
  maker: Pick<Access, 'actor' | 'db'>,
  tx: TeamTables,
  settings: KeySettings,
  key = `dpt_${newToken()}`,
): Promise<{ id: string; key: string }> {
  const id = newId('key');
  await tx.apiKey.create({
    data: {
      ...settings,
      id,
      teamId: maker.db.teamId,
      creatorId: maker.actor.id,
      keyHash: hashToken(key),
      hint: key.slice(-4),
    },
  });
  await audit(maker, tx, 'key.created', { id, ...settings });
  return { id, key };
}

export async function listApiKeys(db: TeamTables) {
  const keys = await db.apiKey.findMany({
    where: { revokedAt: null },
    select: {
      id: true,
      name: true,
      role: true,
      isOperator: true,
      hint: true,
      creatorId: true,
      createdAt: true,
    },
    orderBy: { createdAt: 'desc' },
  });
  return keys.map((key) => ({ ...key, role: roleSchema.parse(key.role) }));
}

export async function revokeApiKey(
  { bus }: Pick<Services, 'bus'>,
  access: Access,
  id: string,
): Promise<void> {
  await access.db.transaction(async (tx) => {
    const key = found(await tx.apiKey.findFirst({ where: { id, revokedAt: null } }), `API key ${id}`);
    requireCovering(access, roleSchema.parse(key.role));
    await tx.apiKey.update({ where: { id }, data: { revokedAt: new Date() } });
    await audit(access, tx, 'key.revoked', { id, name: key.name });
  });
  bus.tellTeam(access.db.teamId, { type: 'access_changed' });
}
