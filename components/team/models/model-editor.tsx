'use client';

import { ChevronRight, X } from 'lucide-react';
import { useState } from 'react';
import { IconButton } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { DEFAULT_CONTEXT_WINDOW } from '@/server/protocol/model-settings';
import { describeModel, FIGURES, fromFields, type ModelFields } from './model-fields';

interface Props {
  fields: ModelFields;
  onChange(fields: ModelFields): void;
  onRemove(): void;
}

export function ModelEditor({ fields, onChange, onRemove }: Props) {
  const [isOpen, setIsOpen] = useState(false);
  const read = fromFields(fields);
  return (
    <li>
      <div className="flex items-center pr-1.5">
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={() => setIsOpen(!isOpen)}
          className="flex min-w-0 flex-1 items-center gap-1.5 rounded-md p-2 text-left"
        >
          <ChevronRight className={cn('size-3.5 text-muted-foreground', isOpen && 'rotate-90')} />
          <span className="flex min-w-0 flex-1 flex-wrap items-center justify-between gap-x-3 text-xs leading-5">
            <span className="truncate font-mono">{fields.id}</span>
            {'model' in read ? (
              <span className="text-muted-foreground">{describeModel(read.model)}</span>
            ) : (
              <span className="text-danger">Figures need a look</span>
            )}
          </span>
        </button>
        <IconButton size="sm" label={`Remove ${fields.id}`} onClick={onRemove}>
          <X />
        </IconButton>
      </div>
      {isOpen && (
        <div className="grid grid-cols-2 gap-3 px-3 pb-3 sm:grid-cols-3 [&_label]:text-xs">
          {FIGURES.map(({ name, label }) => (
            <Field key={name} label={label}>
              <Input
                inputMode="decimal"
                placeholder={name.startsWith('cache') ? 'As input' : 'Unknown'}
                value={fields[name] ?? ''}
                onChange={(event) => onChange({ ...fields, [name]: event.target.value })}
              />
            </Field>
          ))}
          {'problem' in read && <p className="col-span-full text-danger text-xs">{read.problem}</p>}
          <p className="col-span-full text-muted-foreground text-xs">
            Prices are US dollars a million tokens. An unknown window is taken as{' '}
            {DEFAULT_CONTEXT_WINDOW.toLocaleString('en')} tokens.
          </p>
        </div>
      )}
    </li>
  );
}
