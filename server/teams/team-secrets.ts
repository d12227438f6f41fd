import type { Services } from '@/server/services';

/** What must never show in a team's transcripts. */
export async function teamSecrets(
  { teamModels }: Pick<Services, 'teamModels'>,
  teamId: string,
): Promise<string[]> {
  // Keys that can't be decrypted can't leak either, and the model request will say what is wrong.
  const settings = await teamModels.settings(teamId).catch(() => undefined);
  return settings?.providers.map((provider) => provider.apiKey) ?? [];
}
