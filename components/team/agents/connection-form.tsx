'use client';

import { useMutation } from '@tanstack/react-query';
import { useState } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { DialogSubmit } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Input, Textarea } from '@/components/ui/input';
import {
  type FieldName,
  fromFields,
  type Problems,
  type StoredConnection,
  toFields,
} from './connection-fields';

const TEXTS: { name: FieldName; label: string; placeholder: string; hint: string }[] = [
  {
    name: 'command',
    label: 'Command',
    placeholder: '/opt/qwen/bin/qwen --acp --auth-type openai',
    hint: "Runs in the thread's sandbox, in /workspace.",
  },
  {
    name: 'folders',
    label: 'Folders',
    placeholder: '/opt/qwen',
    hint: 'One a line: where it is installed on this server. They are mounted read-only.',
  },
  {
    name: 'hosts',
    label: 'Hosts',
    placeholder: 'api.example.com:443',
    hint: "One a line: what it may reach besides its environment's hosts, such as its model.",
  },
  {
    name: 'variables',
    label: 'Variables',
    placeholder: 'OPENAI_BASE_URL=https://api.example.com/v1',
    hint: 'One NAME=value a line.',
  },
  {
    name: 'secrets',
    label: 'Secrets',
    placeholder: 'OPENAI_API_KEY=…',
    hint: 'Variables that are encrypted and never shown again. A name alone keeps its stored value.',
  },
];

export function ConnectionForm({ stored, onSaved }: { stored?: StoredConnection; onSaved(): void }) {
  const [problems, setProblems] = useState<Problems>({});
  const save = useMutation(
    useTRPC().acp.save.mutationOptions({ ...useRefresh(), meta: { inlineError: true } }),
  );
  const initial = toFields(stored);

  function submit(text: (name: string) => string) {
    const read = fromFields(text);
    setProblems('problems' in read ? read.problems : {});
    if ('draft' in read) save.mutate({ ...read.draft, isNew: !stored }, { onSuccess: onSaved });
  }

  return (
    <Form onSubmit={submit} autoComplete="off">
      <div className="grid gap-4 sm:grid-cols-2">
        <Field label="Name" hint="Profiles refer to it by this." error={problems.name}>
          <Input name="name" defaultValue={initial.name} readOnly={stored !== undefined} required />
        </Field>
        <Field
          label="Time-out in seconds"
          hint="How long it may stay silent."
          error={problems.silenceSeconds}
        >
          <Input
            name="silenceSeconds"
            type="number"
            min={1}
            max={3600}
            defaultValue={initial.silenceSeconds}
          />
        </Field>
      </div>
      {TEXTS.map(({ name, label, placeholder, hint }) => (
        <Field key={name} label={label} hint={hint} error={problems[name]}>
          <Textarea
            name={name}
            defaultValue={initial[name]}
            placeholder={placeholder}
            rows={2}
            spellCheck={false}
            className="min-h-0 font-mono text-xs"
          />
        </Field>
      ))}
      <FormError error={save.error} />
      <DialogSubmit loading={save.isPending}>Save</DialogSubmit>
    </Form>
  );
}
