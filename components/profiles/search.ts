import { SCOPES } from '@/server/protocol/profile';
import type { ProfileSummary } from './use-profiles';

const collator = new Intl.Collator('en', { numeric: true });

/** The profiles that hold every word. Matches by name come first, then the team's own before the built-in ones. */
export function searchProfiles(profiles: ProfileSummary[], query: string): ProfileSummary[] {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const holdsAll = (...texts: (string | undefined)[]) => {
    const text = texts.join(' ').toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const rank = ({ name, shortName, scope }: ProfileSummary) =>
    (holdsAll(name, shortName) ? 0 : SCOPES.length) + SCOPES.indexOf(scope);
  return profiles
    .filter(({ name, canonicalId, description, role, tools }) =>
      holdsAll(name, canonicalId, description, role, ...tools),
    )
    .sort((a, b) => rank(a) - rank(b) || collator.compare(a.name, b.name));
}
