'use client';

import { useMutation } from '@tanstack/react-query';
import { PlugZap, RefreshCw } from 'lucide-react';
import { useState } from 'react';
import { useTRPC, useTRPCClient } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { Button } from '@/components/ui/button';
import { DialogClose, DialogFooter } from '@/components/ui/dialog';
import { Form, FormError, FormResult } from '@/components/ui/form';
import { type Endpoint, EndpointFields, presetEndpoint, type StoredProvider } from './endpoint-fields';
import { fromFields, type ModelFields, toFields, withListedFigures } from './model-fields';
import { ModelList } from './model-list';

interface Props {
  stored?: StoredProvider;
  submitLabel: string;
  /** Given in a dialog, which it closes after saving. */
  onSaved?(): void;
}

const meta = { inlineError: true };

export function ProviderForm({ stored, submitLabel, onSaved }: Props) {
  const client = useTRPCClient();
  const refresh = useRefresh(useTRPC().models.pathFilter());
  const [endpoint, setEndpoint] = useState<Endpoint>(() => {
    if (!stored) return presetEndpoint('openai');
    return stored.key === 'unreadable' ? { ...stored, apiKey: '' } : stored;
  });
  const [models, setModels] = useState<ModelFields[]>(() => stored?.models.map(toFields) ?? []);
  const [typed, setTyped] = useState('');

  function draft() {
    // Whoever types an id and goes straight on means that model, unless they were searching the list.
    const id = typed.trim();
    const pending = listing.data ? listing.data.find((model) => model.id === id) : id && { id };
    const chosen =
      pending && !models.some((model) => model.id === id) ? [...models, toFields(pending)] : models;
    const [first, ...others] = chosen.map((fields) => {
      const read = fromFields(fields);
      if ('problem' in read) throw new Error(`${fields.id}: ${read.problem}`);
      return read.model;
    });
    if (!first) throw new Error("Add a model first: fetch the provider's list, or type a model's id.");
    return { provider: { ...endpoint, models: [first, ...others] }, model: first.id };
  }

  const listing = useMutation({
    meta,
    mutationFn: () => client.models.fetchModels.mutate({ ...endpoint, models: [] }),
  });
  const test = useMutation({
    meta,
    async mutationFn() {
      const input = draft();
      await client.models.testConnection.mutate(input);
      return input.model;
    },
  });
  const save = useMutation({
    meta,
    ...refresh,
    mutationFn: async () => client.models.saveProvider.mutate(draft().provider),
  });

  /** A result says nothing about what was changed after it. */
  function forgetResults() {
    test.reset();
    if (save.isError) save.reset();
    if (listing.isError) listing.reset();
  }

  function fetchModels() {
    forgetResults();
    listing.mutate(undefined, { onSuccess: (listed) => setModels((now) => withListedFigures(now, listed)) });
  }

  return (
    <Form
      onChange={forgetResults}
      onSubmit={() => {
        forgetResults();
        save.mutate(undefined, { onSuccess: onSaved });
      }}
    >
      <EndpointFields
        endpoint={endpoint}
        storedKey={stored?.key ?? 'none'}
        onChange={setEndpoint}
        onPresetChange={(preset) => {
          setEndpoint(presetEndpoint(preset));
          setModels([]);
          listing.reset();
        }}
      />
      <ModelList
        models={models}
        onChange={(changed) => {
          setModels(changed);
          forgetResults();
        }}
        typed={typed}
        onTypedChange={setTyped}
        listed={listing.data}
        fetchButton={
          <Button loading={listing.isPending} disabled={!endpoint.baseUrl} onClick={fetchModels}>
            <RefreshCw className="size-3.5" />
            Fetch models
          </Button>
        }
      />
      <FormError error={save.error ?? test.error ?? listing.error} />
      {test.data && <FormResult tone="success">Connected: {test.data} answered.</FormResult>}
      <DialogFooter className={onSaved ? undefined : 'static bg-transparent'}>
        <Button
          className="mr-auto"
          loading={test.isPending}
          disabled={!endpoint.baseUrl}
          onClick={() => {
            forgetResults();
            test.mutate();
          }}
        >
          <PlugZap />
          Test connection
        </Button>
        {onSaved && <DialogClose />}
        <Button type="submit" variant="primary" loading={save.isPending || save.isSuccess}>
          {submitLabel}
        </Button>
      </DialogFooter>
    </Form>
  );
}
