'use client';

import { Dialog } from '@/components/ui/dialog';
import { Kbd } from '@/components/ui/kbd';
import { useCommandGroups } from './commands';

export function ShortcutSheet({ onClose }: { onClose(): void }) {
  const groups = useCommandGroups(({ shortcut }) => shortcut !== undefined);
  return (
    <Dialog open onOpenChange={onClose} title="Keyboard shortcuts">
      <div className="space-y-4">
        {groups.map(([group, commands]) => (
          <section key={group}>
            <h3 className="mb-1 text-muted-foreground text-xs">{group}</h3>
            <dl className="grid gap-x-8 sm:grid-cols-2">
              {commands.map(
                ({ label, shortcut }) =>
                  shortcut && (
                    <div key={label} className="flex min-h-7 items-center justify-between gap-3">
                      <dt>{label}</dt>
                      <dd className="flex">
                        <Kbd>{shortcut}</Kbd>
                      </dd>
                    </div>
                  ),
              )}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
