import type { Config } from '@/server/config';
import { createModelGateway } from '@/server/models/gateway';
import { createAddressGuard } from '@/server/network/address-guard';
import { providerSchema } from '@/server/protocol/model-settings';
import { type Finding, fault, messageOf, ok, warning } from './finding';

/** Makes one tiny request to the model in the variables. Teams' own providers are theirs to test. */
export async function checkModel(config: Config, isSetInApp: boolean | undefined): Promise<Finding> {
  const { model } = config;
  if (!model) {
    if (isSetInApp === undefined)
      return warning('DEPUTREE_MODEL is not set. Test the models of the app under Settings, Models.');
    return isSetInApp
      ? ok('One is set in the app. Test it under Settings, Models.')
      : fault(
          'None is set. Connect one under Settings, Models, or set DEPUTREE_MODEL_URL and DEPUTREE_MODEL.',
        );
  }
  const guard = createAddressGuard([]);
  try {
    const provider = providerSchema.parse({
      kind: 'openai-compatible',
      name: 'The provider',
      baseUrl: model.url,
      models: [],
    });
    const gateway = createModelGateway({ guard, stallTimeoutMs: config.modelStallMs });
    await gateway.testConnection({ ...provider, id: '', apiKey: model.key, trusted: true }, model.id);
    return ok(`${model.id} answers.`);
  } catch (error) {
    return fault(`${messageOf(error)} Check DEPUTREE_MODEL_URL, DEPUTREE_MODEL_KEY and DEPUTREE_MODEL.`);
  } finally {
    await guard.close();
  }
}
