import type { Services } from '@/server/services';

export function startWebhooks(_services: Services): { close(): Promise<void> } {
  return { async close() {} };
}
