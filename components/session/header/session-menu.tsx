'use client';

import { useMutation } from '@tanstack/react-query';
import { Archive, Download, Ellipsis, FolderOpen, Trash2 } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { useCommands } from '@/components/shell/commands';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Menu, MenuItem, MenuSeparator } from '@/components/ui/menu';
import { type Member, useViewer } from '../context';

export function SessionMenu({ member }: { member: Member }) {
  const { sessionId } = member;
  const { store } = useViewer();
  const team = useTeam();
  const trpc = useTRPC();
  const router = useRouter();
  const [confirming, setConfirming] = useState<'archive' | 'delete'>();
  const archive = useMutation(trpc.session.archive.mutationOptions());
  const remove = useMutation(
    trpc.session.delete.mutationOptions({ onSuccess: () => router.replace(member.teamUrl) }),
  );
  const exportUrl = `/api/download/${team.id}/sessions/${sessionId}/export.json`;
  const filesUrl = `${member.sessionUrl}/files?thread=${store.tree.coordinator.id}`;
  const mayArchive = member.may('sessions:run');
  const mayDelete = team.can('sessions:run');
  useCommands([
    {
      group: 'Session',
      label: 'Browse the files',
      icon: FolderOpen,
      shortcut: 'g f',
      run: () => router.push(filesUrl),
    },
    { group: 'Session', label: 'Export as JSON', icon: Download, run: () => location.assign(exportUrl) },
    {
      group: 'Session',
      label: 'Archive the session',
      icon: Archive,
      disabled: !mayArchive,
      run: () => setConfirming('archive'),
    },
    {
      group: 'Session',
      label: 'Delete the session',
      icon: Trash2,
      disabled: !mayDelete,
      run: () => setConfirming('delete'),
    },
  ]);

  const dialog = (name: typeof confirming) => ({
    open: confirming === name,
    onOpenChange: () => setConfirming(undefined),
  });
  return (
    <>
      <Menu
        trigger={
          <Button variant="ghost" aria-label="More actions" className="size-7 px-0">
            <Ellipsis />
          </Button>
        }
      >
        <MenuItem asChild>
          <Link href={filesUrl}>
            <FolderOpen />
            Browse the files
          </Link>
        </MenuItem>
        <MenuItem asChild>
          <a href={exportUrl} download>
            <Download />
            Export as JSON
          </a>
        </MenuItem>
        {mayDelete && <MenuSeparator />}
        {mayArchive && (
          <MenuItem onSelect={() => setConfirming('archive')}>
            <Archive />
            Archive…
          </MenuItem>
        )}
        {mayDelete && (
          <MenuItem danger onSelect={() => setConfirming('delete')}>
            <Trash2 />
            Delete…
          </MenuItem>
        )}
      </Menu>
      <ConfirmDialog
        {...dialog('archive')}
        title="Archive this session?"
        description="It stays readable, and takes no more messages. This cannot be undone."
        confirmLabel="Archive"
        onConfirm={() => archive.mutateAsync({ sessionId })}
      />
      <ConfirmDialog
        {...dialog('delete')}
        danger
        title="Delete this session?"
        description="Its transcripts, files and shared links are deleted for everyone. This cannot be undone."
        confirmLabel="Delete"
        onConfirm={() => remove.mutateAsync({ sessionId })}
      />
    </>
  );
}
