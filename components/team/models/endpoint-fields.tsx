'use client';

import { NameInput } from '@/components/account/fields';
import type { RouterOutputs } from '@/components/api/trpc';
import { Field } from '@/components/ui/field';
import { Input, Select } from '@/components/ui/input';
import {
  PROVIDER_PRESETS,
  type PresetId,
  type Provider,
  presetIdSchema,
} from '@/server/protocol/model-settings';

export type StoredProvider = RouterOutputs['models']['settings']['providers'][number];

/** A left-out `apiKey` keeps the stored one. */
export type Endpoint = Omit<Provider, 'models'> & { id?: string; apiKey?: string };

export function presetEndpoint(preset: PresetId | undefined): Endpoint {
  if (!preset) return { kind: 'openai-compatible', name: 'Custom', baseUrl: '' };
  const { kind, label, baseUrl } = PROVIDER_PRESETS[preset];
  return { kind, preset, name: label, baseUrl };
}

interface Props {
  endpoint: Endpoint;
  storedKey: StoredProvider['key'];
  onChange(endpoint: Endpoint): void;
  onPresetChange(preset: PresetId | undefined): void;
}

export function EndpointFields({ endpoint, storedKey, onChange, onPresetChange }: Props) {
  const isKeyKept = storedKey === 'stored' && endpoint.apiKey === undefined;
  const needsKey = endpoint.preset !== undefined && PROVIDER_PRESETS[endpoint.preset].needsKey;
  const removeKey = (
    <>
      A key is stored. Type a new one to replace it, or{' '}
      <button type="button" className="link" onClick={() => onChange({ ...endpoint, apiKey: '' })}>
        remove it
      </button>
      .
    </>
  );
  return (
    <>
      <div className="grid grid-cols-2 gap-3">
        <Field label="Provider">
          <Select
            disabled={endpoint.id !== undefined}
            value={endpoint.preset ?? ''}
            onChange={(event) => onPresetChange(presetIdSchema.safeParse(event.target.value).data)}
          >
            {presetIdSchema.options.map((id) => (
              <option key={id} value={id}>
                {PROVIDER_PRESETS[id].label}
              </option>
            ))}
            <option value="">OpenAI-compatible</option>
          </Select>
        </Field>
        <Field label="Name">
          <NameInput
            value={endpoint.name}
            onChange={(event) => onChange({ ...endpoint, name: event.target.value })}
          />
        </Field>
      </div>
      <div className="grid gap-3 sm:grid-cols-[1fr_8rem]">
        <Field label="Base URL">
          <Input
            type="url"
            required
            placeholder="https://models.example.com/v1"
            value={endpoint.baseUrl}
            onChange={(event) => onChange({ ...endpoint, baseUrl: event.target.value })}
          />
        </Field>
        <Field label="Requests at once">
          <Input
            type="number"
            min={1}
            placeholder="No limit"
            value={endpoint.maxConcurrentRequests ?? ''}
            onChange={({ target: { value } }) =>
              onChange({ ...endpoint, maxConcurrentRequests: value ? Number(value) : undefined })
            }
          />
        </Field>
      </div>
      <Field
        label="API key"
        hint={isKeyKept ? removeKey : 'Stored encrypted, and never shown again.'}
        error={
          storedKey === 'unreadable' &&
          !endpoint.apiKey &&
          'The stored key cannot be decrypted. Enter it again.'
        }
      >
        <Input
          type="password"
          // The one value with which browsers don't fill in the person's own password.
          autoComplete="new-password"
          required={needsKey && !isKeyKept}
          placeholder={isKeyKept ? '••••••••••••' : needsKey ? undefined : 'Optional'}
          value={endpoint.apiKey ?? ''}
          onChange={({ target: { value } }) =>
            onChange({ ...endpoint, apiKey: value === '' && storedKey === 'stored' ? undefined : value })
          }
        />
      </Field>
    </>
  );
}
