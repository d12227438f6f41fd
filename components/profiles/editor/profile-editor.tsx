'use client';

import { useMutation } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { z } from 'zod';
import { useTRPCClient } from '@/components/api/trpc';
import { useCommands } from '@/components/shell/commands';
import { Button } from '@/components/ui/button';
import { Form, FormError } from '@/components/ui/form';
import { type Profile, profileSchema } from '@/server/protocol/profile';
import { describeFault } from '../labels';
import { type Draft, useDraft } from './draft';
import { type Format, FormatSwitch, useFormat } from './format';
import { ProfileForm } from './profile-form';
import { YamlView } from './yaml-view';

interface Props {
  draftKey: string;
  saved: { profile: Profile; version: number };
  /** Left out while the profile is new. */
  canonicalId?: string;
  /** The project of a workspace profile. */
  projectId: string | undefined;
  scopeField?: ReactNode;
  /** Returns the version that it saved. */
  onSave(edit: { profile: Profile; version: number }): Promise<number>;
}

export function ProfileEditor({ draftKey, saved, canonicalId, projectId, scopeField, onSave }: Props) {
  const client = useTRPCClient();
  const [chosenFormat, setFormat] = useFormat();
  const { draft, setDraft, markSaved } = useDraft(draftKey);
  const [hasTried, setHasTried] = useState(false);

  const current: Draft = draft ?? { profile: saved.profile, version: saved.version };
  const { profile, version, yaml } = current;
  const format = yaml === undefined ? chosenFormat : 'yaml';
  const checked = profileSchema.safeParse(profile);
  const errors = hasTried && checked.error ? z.flattenError(checked.error).fieldErrors : {};
  const isNew = canonicalId === undefined;

  async function editedProfile(): Promise<Profile> {
    if (yaml === undefined) return profile;
    const result = await client.profile.readYaml.query({ text: yaml });
    if ('error' in result) throw new Error(describeFault(result.error));
    return result.profile;
  }

  const saving = useMutation({
    mutationFn: async () => markSaved(draft, await onSave({ profile: await editedProfile(), version })),
    meta: { inlineError: true },
  });
  const switching = useMutation({
    async mutationFn(next: Format) {
      if (next === 'form' && yaml !== undefined) setDraft({ version, profile: await editedProfile() });
      setFormat(next);
    },
  });
  const canSave = (isNew || draft !== undefined) && !saving.isPending;

  function change(next: Draft | undefined) {
    setDraft(next);
    if (saving.isError) saving.reset();
  }

  function save() {
    if (yaml !== undefined || checked.success) return saving.mutate();
    setHasTried(true);
    setFormat('form');
    requestAnimationFrame(() => document.querySelector<HTMLElement>('[aria-invalid]')?.focus());
  }

  useCommands([
    { group: 'Profile', label: 'Save the profile', shortcut: 'mod+s', disabled: !canSave, run: save },
  ]);

  return (
    <Form noValidate className="gap-5" onSubmit={save}>
      <FormatSwitch format={format} onChange={(next) => switching.mutate(next)} />
      {format === 'yaml' ? (
        <YamlView draft={current} onChange={(text) => change({ ...current, yaml: text })} />
      ) : (
        <ProfileForm
          profile={profile}
          errors={errors}
          canonicalId={canonicalId}
          projectId={projectId}
          scopeField={scopeField}
          onChange={(fields) => change({ version, profile: { ...profile, ...fields } })}
        />
      )}
      <div className="sticky bottom-0 z-10 -mb-5 flex flex-col gap-2 border-t bg-background py-3 md:-mb-7">
        <FormError error={saving.error} />
        <div className="flex items-center justify-end gap-2">
          <p className="mr-auto text-muted-foreground text-xs">
            {version < saved.version && !saving.isPending
              ? `Version ${saved.version} was saved while you were editing. Discard your changes to see it.`
              : draft && 'Unsaved changes'}
          </p>
          {draft && <Button onClick={() => change(undefined)}>Discard</Button>}
          <Button type="submit" variant="primary" disabled={!canSave} loading={saving.isPending}>
            {isNew ? 'Create profile' : 'Save'}
          </Button>
        </div>
      </div>
    </Form>
  );
}
