'use client';

import { useMutation } from '@tanstack/react-query';
import { ArrowUp, X } from 'lucide-react';
import { useState } from 'react';
import { NameInput } from '@/components/account/fields';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { IconButton } from '@/components/ui/button';
import { DialogSubmit } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Select } from '@/components/ui/input';
import { effortSchema, type ModelRole } from '@/server/protocol/model-settings';
import type { StoredProvider } from './endpoint-fields';

type Choice = ModelRole['models'][number];

interface Props {
  /** With no models, the role is new and its name is a suggestion. */
  role: ModelRole;
  providers: StoredProvider[];
  onSaved(): void;
}

const keyOf = ({ providerId, model }: Choice) => `${providerId} ${model}`;

export function RoleForm({ role, providers, onSaved }: Props) {
  const isNew = role.models.length === 0;
  const [models, setModels] = useState(role.models);
  const save = useMutation(
    useTRPC().models.saveRole.mutationOptions({ ...useRefresh(), meta: { inlineError: true } }),
  );
  const offers = providers
    .flatMap(({ id, models }) => models.map((model) => ({ providerId: id, model: model.id })))
    .filter((offer) => !models.some((chosen) => keyOf(chosen) === keyOf(offer)));
  const providerName = ({ providerId }: Choice) => providers.find(({ id }) => id === providerId)?.name;
  const addLabel = models.length === 0 ? 'Choose a model' : 'Add a fallback';

  function submit(text: (name: string) => string) {
    const effort = effortSchema.safeParse(text('effort')).data;
    save.mutate({ name: isNew ? text('name') : role.name, models, effort, isNew }, { onSuccess: onSaved });
  }

  return (
    <Form onSubmit={submit}>
      {isNew && (
        <Field label="Name" hint="Profiles ask for a role by this name, such as fast or careful.">
          <NameInput name="name" defaultValue={role.name} />
        </Field>
      )}
      <fieldset className="flex min-w-0 flex-col gap-2">
        <legend className="mb-1.5 font-medium">Models, in order</legend>
        {models.length > 0 && (
          <ol className="divide-y rounded-md border">
            {models.map((choice, index) => (
              <li key={keyOf(choice)} className="flex h-9 items-center gap-2 pr-1.5 pl-2.5 text-xs">
                <span className="text-muted-foreground tabular-nums">{index + 1}</span>
                <span className="truncate font-mono">{choice.model}</span>
                <span className="flex-1 truncate text-muted-foreground">{providerName(choice)}</span>
                <IconButton
                  size="sm"
                  label={`Move ${choice.model} up`}
                  disabled={index === 0}
                  onClick={() => setModels(models.toSpliced(index, 1).toSpliced(index - 1, 0, choice))}
                >
                  <ArrowUp />
                </IconButton>
                <IconButton
                  size="sm"
                  label={`Remove ${choice.model}`}
                  onClick={() => setModels(models.toSpliced(index, 1))}
                >
                  <X />
                </IconButton>
              </li>
            ))}
          </ol>
        )}
        {offers.length > 0 && (
          <Select
            aria-label={addLabel}
            required={models.length === 0}
            value=""
            onChange={({ target }) =>
              setModels([...models, ...offers.filter((offer) => keyOf(offer) === target.value)])
            }
          >
            <option value="">{addLabel}…</option>
            {offers.map((offer) => (
              <option key={keyOf(offer)} value={keyOf(offer)}>
                {offer.model} ({providerName(offer)})
              </option>
            ))}
          </Select>
        )}
        <p className="text-muted-foreground text-xs">
          A later model takes over when those before it time out or fail.
        </p>
      </fieldset>
      <Field label="Reasoning effort">
        <Select name="effort" defaultValue={role.effort ?? ''}>
          <option value="">The provider's default</option>
          {effortSchema.options.map((effort) => (
            <option key={effort}>{effort}</option>
          ))}
        </Select>
      </Field>
      <FormError error={save.error} />
      <DialogSubmit loading={save.isPending}>Save</DialogSubmit>
    </Form>
  );
}
