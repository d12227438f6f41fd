import { type Crew, profileSchema, SELF } from '@/server/protocol/profile';
import type { Chance } from './chance';

const LEVELS = ['lead', 'senior', 'junior', 'intern'];

/** Each member delegates to those below it, in either vocabulary. */
export function randomCrew(chance: Chance): Crew {
  const members = LEVELS.map((name, level) => {
    const delegation = chance.pick(['threads', 'subagents']);
    const below = LEVELS.slice(level + 1);
    const roster = below.length > 0 && delegation === 'threads' ? [...below, SELF] : below;
    const profile = profileSchema.parse({
      name,
      delegation,
      tools: ['Bash'],
      policies: { Bash: chance.pick(['allow', 'allow', 'ask']) },
      maxTurns: chance.pick([undefined, undefined, 2, 4]),
    });
    return {
      id: name,
      canonicalId: `global/${name}`,
      version: 1,
      profile,
      access: 'write',
      writes: true,
      roster: roster.map((key) => ({ id: key, name: key, key })),
    };
  });
  return { root: 'lead', members: Object.fromEntries(members.map((member) => [member.id, member])) };
}
