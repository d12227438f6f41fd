'use client';

import { useMutation } from '@tanstack/react-query';
import { Archive, Download, Ellipsis, Pencil, Trash2 } from 'lucide-react';
import { useTRPC } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Dialog, DialogSubmit } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Input } from '@/components/ui/input';
import { Kbd } from '@/components/ui/kbd';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import { titleOf } from './session-title';
import type { ListedSession } from './use-session-groups';

export const ACTIONS = [
  { name: 'rename', label: 'Rename', icon: Pencil, shortcut: 'r', isFor: () => true },
  {
    name: 'archive',
    label: 'Archive',
    icon: Archive,
    shortcut: 'e',
    isFor: ({ status }: ListedSession) => status !== 'running' && status !== 'archived',
  },
  {
    name: 'delete',
    label: 'Delete',
    icon: Trash2,
    shortcut: '#',
    isFor: ({ status }: ListedSession) => status !== 'running',
  },
] as const;

export interface Action {
  name: (typeof ACTIONS)[number]['name'];
  session: ListedSession;
}

export function RowMenu({ session, onAction }: { session: ListedSession; onAction(action: Action): void }) {
  const team = useTeam();
  const trigger = (
    <Button variant="ghost" aria-label={`Actions for ${titleOf(session)}`} className="relative size-7 px-0">
      <Ellipsis />
    </Button>
  );
  return (
    <Menu trigger={trigger}>
      <MenuItem asChild>
        <a href={`/api/download/${team.id}/sessions/${session.id}/export.json`} download>
          <Download />
          Export as JSON
        </a>
      </MenuItem>
      {team.can('sessions:run') && <MenuSeparator />}
      {team.can('sessions:run') &&
        ACTIONS.map(({ name, label, icon: Icon, shortcut, isFor }) => (
          <MenuItem
            key={name}
            danger={name === 'delete'}
            disabled={!isFor(session)}
            onSelect={() => onAction({ name, session })}
          >
            <Icon />
            {label}…<Kbd className="ml-auto pointer-coarse:hidden">{shortcut}</Kbd>
          </MenuItem>
        ))}
    </Menu>
  );
}

/** Kept outside the row, which may move to another group while this is open. */
export function ActionDialog({ action: { name, session }, onClose }: { action: Action; onClose(): void }) {
  const trpc = useTRPC();
  const refresh = useRefresh(trpc.dashboard.pathFilter());
  const rename = useMutation(
    trpc.session.rename.mutationOptions({ ...refresh, meta: { inlineError: true } }),
  );
  const archive = useMutation(trpc.session.archive.mutationOptions(refresh));
  const remove = useMutation(trpc.session.delete.mutationOptions(refresh));
  const sessionId = session.id;
  const dialog = { open: true, onOpenChange: onClose };

  switch (name) {
    case 'rename':
      return (
        <Dialog {...dialog} title="Rename the session">
          <Form
            onSubmit={(text) => rename.mutate({ sessionId, title: text('title') }, { onSuccess: onClose })}
          >
            <Field label="Title">
              <Input name="title" required maxLength={200} autoComplete="off" defaultValue={session.title} />
            </Field>
            <FormError error={rename.error} />
            <DialogSubmit loading={rename.isPending}>Rename</DialogSubmit>
          </Form>
        </Dialog>
      );
    case 'archive':
      return (
        <ConfirmDialog
          {...dialog}
          title={`Archive “${titleOf(session)}”?`}
          description="It stays readable, and takes no more messages. This cannot be undone."
          confirmLabel="Archive"
          onConfirm={() => archive.mutateAsync({ sessionId })}
        />
      );
    case 'delete':
      return (
        <ConfirmDialog
          {...dialog}
          danger
          title={`Delete “${titleOf(session)}”?`}
          description="Its transcripts, files and shared links are deleted for everyone. This cannot be undone."
          confirmLabel="Delete"
          onConfirm={() => remove.mutateAsync({ sessionId })}
        />
      );
  }
}
