import type { ModelGateway, TeamModelSettings } from '@/server/models/gateway';
import { SCRIPTED_MODEL_ID, type ScriptedModel, serveScript } from '@/server/models/scripted/server';
import type { Models } from '@/server/protocol/conversation';
import { DEFAULT_ROLE } from '@/server/protocol/model-settings';
import { demoScript } from './demo-script';

/** The demo's scripted model, reached over the real wire protocol. Its server starts at the first request. */
export function createDemoModels(gateway: ModelGateway): Models & { close(): Promise<void> } {
  let server: Promise<ScriptedModel> | undefined;

  async function settings(): Promise<TeamModelSettings> {
    server ??= serveScript(demoScript);
    const provider = {
      id: 'demo',
      name: 'Demo',
      kind: 'openai-compatible',
      apiKey: '',
      trusted: true,
    } as const;
    const model = { id: SCRIPTED_MODEL_ID, prices: { input: 0, output: 0 } };
    return {
      providers: [{ ...provider, baseUrl: (await server).url, models: [model] }],
      roles: [{ name: DEFAULT_ROLE, models: [{ providerId: provider.id, model: model.id }] }],
    };
  }

  return { ...gateway.forTeam(settings), close: async () => (await server)?.close() };
}
