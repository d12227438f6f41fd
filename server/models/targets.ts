import { ModelError } from '@/server/protocol/conversation';
import {
  DEFAULT_ROLE,
  type Effort,
  type ModelRole,
  type Provider,
  type ProviderModel,
} from '@/server/protocol/model-settings';

/** `trusted` means that the operator set the URL. A server that needs no key has an empty one. */
export type ConnectedProvider = Provider & { id: string; apiKey: string; trusted: boolean };

export interface TeamModelSettings {
  providers: ConnectedProvider[];
  roles: ModelRole[];
}

/** One model at one provider. */
export interface Target {
  provider: ConnectedProvider;
  model: ProviderModel;
  effort?: Effort;
}

/** The models that answer to a name, in the order in which they are tried. */
export function findTargets({ providers, roles }: TeamModelSettings, name: string): Target[] {
  const namedRole = roles.find((role) => role.name === name);
  if (namedRole) return targetsOf(namedRole, providers);
  const provider = providers.find(({ models }) => models.some(({ id }) => id === name));
  if (provider) return [{ provider, model: modelOf(provider, name) }];
  const defaultRole = roles.find((role) => role.name === DEFAULT_ROLE);
  return defaultRole ? targetsOf(defaultRole, providers) : [];
}

/** A model need not be listed to be used; its window and prices are then unknown. */
export function modelOf(provider: Provider, id: string): ProviderModel {
  return provider.models.find((model) => model.id === id) ?? { id };
}

export function notConfigured({ roles }: TeamModelSettings, name: string): ModelError {
  const role = roles.some((candidate) => candidate.name === name) ? name : DEFAULT_ROLE;
  return new ModelError(
    'not_configured',
    `The model role "${role}" has no model. In the model settings, connect a provider and choose a model for that role.`,
  );
}

function targetsOf({ models, effort }: ModelRole, providers: ConnectedProvider[]): Target[] {
  return models.flatMap(({ providerId, model }) => {
    const provider = providers.find(({ id }) => id === providerId);
    return provider ? [{ provider, model: modelOf(provider, model), effort }] : [];
  });
}
