import { environmentSecrets } from '@/server/environments/secrets';
import { projectTokens } from '@/server/projects/tokens';
import type { Services } from '@/server/services';

/** What must never show in a team's transcripts. Every model request asks, so the answer comes from memory. */
export async function teamSecrets(
  services: Pick<Services, 'teamModels' | 'database' | 'vault'>,
  teamId: string,
): Promise<string[]> {
  // Keys that can't be decrypted can't leak either, and the model request will say what is wrong.
  const settings = await services.teamModels.settings(teamId).catch(() => undefined);
  const keys = settings?.providers.map((provider) => provider.apiKey) ?? [];
  return [
    ...keys,
    ...(await projectTokens(services, teamId)),
    ...(await environmentSecrets(services, teamId)),
  ];
}
