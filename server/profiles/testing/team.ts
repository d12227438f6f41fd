import { newId } from '@/server/protocol/ids';
import { addTeam, openTestDatabase } from '@/test/databases';
import { createProfile } from '../store';
import { profileOf } from './files';

/** A team with one project, and a short way to give it profiles. */
export async function openTeam(kind = 'sqlite') {
  const { database } = await openTestDatabase(kind);
  const access = await addTeam(database);
  const { db } = access;
  const { id: projectId } = await db.project.create({
    data: {
      id: newId('proj'),
      teamId: db.teamId,
      name: 'Shop',
      source: '{}',
      defaultBranch: 'main',
      rules: '{}',
    },
  });
  const add = (name, fields = {}, options = {}) =>
    createProfile(access, { profile: profileOf(name, fields), ...options });
  return { database, access, db, projectId, add };
}
