'use client';

import { Plus } from 'lucide-react';
import type { ReactNode } from 'react';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { Input } from '@/components/ui/input';
import type { ProviderModel } from '@/server/protocol/model-settings';
import { ModelEditor } from './model-editor';
import { describeModel, type ModelFields, toFields } from './model-fields';

const SHOWN_OFFERS = 100;

interface Props {
  models: ModelFields[];
  onChange(models: ModelFields[]): void;
  /** The id being typed, which also narrows the listed models. */
  typed: string;
  onTypedChange(typed: string): void;
  /** What the provider lists, once fetched. */
  listed: ProviderModel[] | undefined;
  fetchButton: ReactNode;
}

/** The chosen models, with those that the provider offers below them. */
export function ModelList({ models, onChange, typed, onTypedChange, listed, fetchButton }: Props) {
  const chosen = new Set(models.map(({ id }) => id));
  const typedId = typed.trim();
  const offers =
    listed?.filter(({ id }) => !chosen.has(id) && id.toLowerCase().includes(typedId.toLowerCase())) ?? [];

  function add(id: string) {
    if (id && !chosen.has(id))
      onChange([...models, toFields(listed?.find((model) => model.id === id) ?? { id })]);
    onTypedChange('');
  }

  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="mb-1.5 font-medium">Models</legend>
      {models.length > 0 && (
        <ul aria-label="Chosen models" className="divide-y rounded-md border">
          {models.map((fields, index) => (
            <ModelEditor
              key={fields.id}
              fields={fields}
              onChange={(changed) => onChange(models.with(index, changed))}
              onRemove={() => onChange(models.toSpliced(index, 1))}
            />
          ))}
        </ul>
      )}
      <div className="flex gap-2">
        <Input
          aria-label="Model id"
          placeholder={listed ? 'Search, or type an id' : 'Model id'}
          autoComplete="off"
          autoCapitalize="off"
          spellCheck={false}
          value={typed}
          onChange={(event) => onTypedChange(event.target.value)}
          onKeyDown={(event) => {
            if (event.key !== 'Enter' || !typedId) return;
            event.preventDefault();
            // While the text still matches listed models, it is a search and not yet an id.
            add((offers.find(({ id }) => id === typedId) ?? offers[0])?.id ?? typedId);
          }}
        />
        {typedId && <Button onClick={() => add(typedId)}>Add</Button>}
        {fetchButton}
      </div>
      {offers.length > 0 && (
        <ul aria-label="Listed models" className="max-h-44 overflow-y-auto rounded-md border bg-muted/50 p-1">
          {offers.slice(0, SHOWN_OFFERS).map((model) => (
            <li key={model.id}>
              <button
                type="button"
                onClick={() => add(model.id)}
                className="flex min-h-7 w-full items-center gap-2 rounded px-1.5 text-left text-xs -outline-offset-2 hover:bg-selected"
              >
                <Plus className="size-3.5 text-muted-foreground" />
                <span className="flex-1 truncate font-mono">{model.id}</span>
                {(model.contextWindow || model.prices) && (
                  <span className="text-muted-foreground max-sm:hidden">{describeModel(model)}</span>
                )}
              </button>
            </li>
          ))}
        </ul>
      )}
      {listed && (
        <p role="status" className="text-muted-foreground text-xs">
          The provider lists {formatCount(listed.length, 'model')}.
          {offers.length > SHOWN_OFFERS && ' Search to see the rest.'}
        </p>
      )}
    </fieldset>
  );
}
