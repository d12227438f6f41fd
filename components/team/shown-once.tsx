import type { ReactNode } from 'react';
import { CopyField } from '@/components/ui/copy-button';
import { DialogClose, DialogFooter } from '@/components/ui/dialog';

/** A dialog's body for a link or key of which the server keeps only a hash. */
export function ShownOnce({ label, value, children }: { label: string; value: string; children: ReactNode }) {
  return (
    <div className="space-y-3">
      <CopyField label={label} value={value} autoFocus />
      <p className="text-muted-foreground">Copy it now: it is not shown again. {children}</p>
      <DialogFooter>
        <DialogClose>Done</DialogClose>
      </DialogFooter>
    </div>
  );
}
