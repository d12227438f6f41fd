'use client';

import { useMutation } from '@tanstack/react-query';
import { FolderUp } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { useTRPCClient } from '@/components/api/trpc';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Dialog, DialogClose } from '@/components/ui/dialog';
import { FormError } from '@/components/ui/form';
import { Spinner } from '@/components/ui/spinner';
import { EmptyState } from '@/components/ui/states';
import { ScopeField } from '../scope-select';
import { useProjectId, useRefreshProfiles } from '../use-profiles';
import { ImportResults } from './import-results';
import { chosenFiles, droppedFiles, encodeFiles, type PickedFile } from './picked-files';
import { TierOffer } from './tier-offer';

type OnPick = (files: PickedFile[] | Promise<PickedFile[]>) => void;

export function ImportDialog({ onClose }: { onClose(): void }) {
  const client = useTRPCClient();
  const [projectId, setProjectId] = useState(useProjectId());
  const importing = useMutation({
    ...useRefreshProfiles(),
    meta: { inlineError: true },
    async mutationFn(picked: Parameters<OnPick>[0]) {
      return client.profile.import.mutate({ files: await encodeFiles(await picked), projectId });
    },
  });
  const { data } = importing;

  const footer = (
    <>
      <Button variant="ghost" onClick={() => importing.reset()}>
        Import more
      </Button>
      <DialogClose>Done</DialogClose>
    </>
  );
  return (
    <Dialog
      open
      onOpenChange={onClose}
      size="lg"
      title="Import profiles"
      description={!data && 'A file whose name is already taken becomes a new version of that profile.'}
      footer={data && footer}
    >
      <div className="flex flex-col gap-4">
        {data ? (
          <>
            <TierOffer tiers={data.tiersWithoutRole} />
            <ImportResults results={data.results} projectId={projectId} />
          </>
        ) : (
          <>
            <ScopeField projectId={projectId} onChange={setProjectId} />
            {importing.isPending ? (
              <p
                role="status"
                className="flex h-64 items-center justify-center gap-2 rounded-lg border text-muted-foreground"
              >
                <Spinner />
                Importing…
              </p>
            ) : (
              <DropZone onPick={importing.mutate} />
            )}
            <FormError error={importing.error} />
          </>
        )}
      </div>
    </Dialog>
  );
}

function DropZone({ onPick }: { onPick: OnPick }) {
  const [isOver, setIsOver] = useState(false);
  return (
    <section
      aria-label="Drop zone"
      className={cn(
        'min-h-64 rounded-lg border border-input border-dashed',
        isOver && 'border-primary bg-primary-soft',
      )}
      onDragOver={(event) => {
        event.preventDefault();
        setIsOver(true);
      }}
      onDragLeave={() => setIsOver(false)}
      onDrop={(event) => {
        event.preventDefault();
        setIsOver(false);
        onPick(droppedFiles(event.dataTransfer));
      }}
    >
      <EmptyState
        icon={FolderUp}
        title="Drop files or a folder here"
        description="YAML profiles, and Markdown agents from Claude Code, Qwen Code or opencode."
        action={
          <>
            <Chooser attributes={{ accept: '.md,.markdown,.yaml,.yml' }} onPick={onPick}>
              Choose files
            </Chooser>
            <Chooser attributes={{ webkitdirectory: '' }} onPick={onPick}>
              Choose a folder
            </Chooser>
          </>
        }
      />
    </section>
  );
}

function Chooser({
  attributes,
  onPick,
  children,
}: {
  attributes: Record<string, string>;
  onPick: OnPick;
  children: ReactNode;
}) {
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button onClick={() => input.current?.click()}>{children}</Button>
      <input
        ref={input}
        type="file"
        multiple
        hidden
        {...attributes}
        onChange={(event) => onPick(chosenFiles(event.target.files))}
      />
    </>
  );
}
