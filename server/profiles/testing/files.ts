import { profileSchema } from '@/server/protocol/profile';

export const profileOf = (name, fields = {}) => profileSchema.parse({ name, tools: ['Read'], ...fields });

export const rosterOf = (...ids) => ({ roster: ids.map((id) => ({ id })) });

export const markdown = (frontmatter, prompt = 'Do the job.') => `---\n${frontmatter}\n---\n${prompt}\n`;

export function repositoryOf(files) {
  return {
    list: async (folder) => Object.keys(files).filter((path) => path.startsWith(`${folder}/`)),
    read: async (path) => Buffer.from(files[path]),
  };
}
