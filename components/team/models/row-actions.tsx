'use client';

import { Pencil, Trash2 } from 'lucide-react';
import { type ReactElement, type ReactNode, useState } from 'react';
import { IconButton } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Dialog } from '@/components/ui/dialog';

type RenderForm = (close: () => void) => ReactNode;

export function FormDialog({
  title,
  trigger,
  form,
}: {
  title: string;
  trigger: ReactElement;
  form: RenderForm;
}) {
  const [isOpen, setIsOpen] = useState(false);
  return (
    <Dialog title={title} trigger={trigger} open={isOpen} onOpenChange={setIsOpen}>
      {form(() => setIsOpen(false))}
    </Dialog>
  );
}

interface Props {
  name: string;
  form: RenderForm;
  /** What removing it leads to. */
  warning: string;
  onRemove(): Promise<unknown>;
}

export function RowActions({ name, form, warning, onRemove }: Props) {
  return (
    <div className="flex">
      <FormDialog
        title={`Edit ${name}`}
        form={form}
        trigger={
          <IconButton label={`Edit ${name}`}>
            <Pencil className="size-3.5" />
          </IconButton>
        }
      />
      <ConfirmDialog
        title={`Remove ${name}?`}
        description={warning}
        confirmLabel="Remove"
        danger
        onConfirm={onRemove}
        trigger={
          <IconButton label={`Remove ${name}`}>
            <Trash2 className="size-3.5" />
          </IconButton>
        }
      />
    </div>
  );
}
