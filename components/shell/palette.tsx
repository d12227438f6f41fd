'use client';

import { Command as Cmdk, defaultFilter } from 'cmdk';
import { ChevronRight, Search } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { cn } from '@/components/ui/cn';
import { CENTRED_MODAL, Modal } from '@/components/ui/dialog';
import { Kbd } from '@/components/ui/kbd';
import { useCommandGroups } from './commands';

/** Letters scattered over a long label score below this, and are not what anyone meant. */
const WEAKEST_MATCH = 0.05;

function filter(value: string, search: string): number {
  const score = defaultFilter(value, search);
  return score < WEAKEST_MATCH ? 0 : score;
}

export function Palette({ onClose }: { onClose(): void }) {
  const groups = useCommandGroups(({ isShortcutOnly }) => !isShortcutOnly);
  return (
    <Radix.Root open onOpenChange={onClose}>
      <Modal aria-describedby={undefined} className={cn(CENTRED_MODAL, 'max-w-xl md:top-[14dvh]')}>
        <Radix.Title className="sr-only">Commands</Radix.Title>
        <Cmdk
          label="Search commands"
          filter={filter}
          vimBindings={false}
          loop
          className="flex min-h-0 flex-col"
        >
          <div className="flex items-center gap-2.5 border-b px-3.5">
            <Search className="text-muted-foreground" />
            <Cmdk.Input
              placeholder="Type a command"
              className="h-11 flex-1 pointer-coarse:text-lg text-base outline-none placeholder:text-muted-foreground"
            />
          </div>
          <Cmdk.List className="max-h-96 scroll-py-2 overflow-y-auto p-1.5">
            <Cmdk.Empty className="py-8 text-center text-muted-foreground">No command matches.</Cmdk.Empty>
            {groups.map(([group, commands]) => (
              <Cmdk.Group
                key={group}
                value={group}
                heading={<p className="px-2 pt-2 pb-1 text-muted-foreground text-xs">{group}</p>}
              >
                {commands.map(({ label, icon: Icon = ChevronRight, shortcut, run }) => (
                  <Cmdk.Item
                    key={label}
                    value={`${label} ${group}`}
                    onSelect={() => {
                      onClose();
                      // Once the palette has let go of the focus, so that the command can place it.
                      setTimeout(run);
                    }}
                    className="flex h-8.5 cursor-pointer items-center gap-2.5 rounded-md px-2 aria-selected:bg-selected"
                  >
                    <Icon className="text-muted-foreground" />
                    <span className="flex-1 truncate">{label}</span>
                    {shortcut && <Kbd>{shortcut}</Kbd>}
                  </Cmdk.Item>
                ))}
              </Cmdk.Group>
            ))}
          </Cmdk.List>
        </Cmdk>
      </Modal>
    </Radix.Root>
  );
}
