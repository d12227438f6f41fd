import { newId } from '@/server/protocol/ids';
import { profileSchema } from '@/server/protocol/profile';
import { addTeam, openTestDatabase } from '@/test/databases';
import { createProfile } from '../store';

export const profileOf = (name, fields = {}) => profileSchema.parse({ name, tools: ['Read'], ...fields });

export const rosterOf = (...ids) => ({ roster: ids.map((id) => ({ id })) });

export const markdown = (frontmatter, prompt = 'Do the job.') => `---\n${frontmatter}\n---\n${prompt}\n`;

export function repositoryOf(files) {
  return {
    list: async (folder) => Object.keys(files).filter((path) => path.startsWith(`${folder}/`)),
    read: async (path) => Buffer.from(files[path]),
  };
}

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
