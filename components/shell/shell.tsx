'use client';

import { Keyboard, Menu as MenuIcon, PanelLeft } from 'lucide-react';
import { usePathname, useRouter } from 'next/navigation';
import { Dialog as Radix } from 'radix-ui';
import { type ReactNode, useState } from 'react';
import { useTeam } from '@/components/api/use-team';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Modal } from '@/components/ui/dialog';
import { useCommands } from './commands';
import { DESTINATIONS, destinationOf, NEW_SESSION } from './navigation';
import { Palette } from './palette';
import { ShortcutSheet } from './shortcut-sheet';
import { Sidebar } from './sidebar';
import { THEMES, useTheme } from './theme';

/** The frame around a team's pages. They get an area of full height, and scroll themselves. */
export function Shell({ children }: { children: ReactNode }) {
  const team = useTeam();
  const router = useRouter();
  const { setTheme } = useTheme();
  const destination = destinationOf(usePathname().slice(team.href().length));
  const [overlay, setOverlay] = useState<'palette' | 'shortcuts' | 'drawer'>();
  const [isSidebarHidden, setIsSidebarHidden] = useState(false);
  const close = () => setOverlay(undefined);
  const openPalette = () => setOverlay('palette');
  const openShortcuts = () => setOverlay('shortcuts');

  useCommands([
    ...(team.can('sessions:run') ? [NEW_SESSION, ...DESTINATIONS] : DESTINATIONS).map(
      ({ path, ...command }) => ({
        ...command,
        group: 'Go to',
        run: () => router.push(team.href(path)),
      }),
    ),
    { group: 'General', label: 'Commands', isShortcutOnly: true, shortcut: 'mod+k', run: openPalette },
    { group: 'General', label: 'Keyboard shortcuts', icon: Keyboard, shortcut: '?', run: openShortcuts },
    {
      group: 'General',
      label: isSidebarHidden ? 'Show the sidebar' : 'Hide the sidebar',
      icon: PanelLeft,
      shortcut: 'mod+\\',
      run: () => setIsSidebarHidden(!isSidebarHidden),
    },
    ...THEMES.map(({ id, label, icon }) => ({ group: 'Theme', label, icon, run: () => setTheme(id) })),
  ]);

  const sidebar = <Sidebar onOpenPalette={openPalette} onOpenShortcuts={openShortcuts} />;
  return (
    <div className={cn('flex h-dvh flex-col', !isSidebarHidden && 'md:flex-row')}>
      <a
        href="#content"
        className="link fixed -top-20 left-2 z-50 rounded-md bg-popover px-3 py-2 focus:top-2"
      >
        Skip to content
      </a>
      <div className={cn('hidden w-52 shrink-0 border-r', !isSidebarHidden && 'md:block')}>{sidebar}</div>
      <header
        className={cn(
          'flex h-11 shrink-0 items-center gap-1.5 border-b bg-sidebar px-2',
          !isSidebarHidden && 'md:hidden',
        )}
      >
        <Button
          variant="ghost"
          aria-label="Open the menu"
          className="w-8 px-0"
          onClick={() => setOverlay('drawer')}
        >
          <MenuIcon />
        </Button>
        <span className="truncate font-semibold">{team.name}</span>
        {destination && <span className="shrink-0 text-muted-foreground">/ {destination.label}</span>}
      </header>
      <main
        id="content"
        tabIndex={-1}
        className="relative min-h-0 min-w-0 flex-1 overflow-hidden outline-none"
      >
        {children}
      </main>

      <Radix.Root open={overlay === 'drawer'} onOpenChange={close}>
        <Modal
          aria-describedby={undefined}
          className="inset-y-0 left-0 w-64 border-r"
          onClick={({ target }) => target instanceof Element && target.closest('a') && close()}
        >
          <Radix.Title className="sr-only">Menu</Radix.Title>
          {sidebar}
        </Modal>
      </Radix.Root>
      {overlay === 'palette' && <Palette onClose={close} />}
      {overlay === 'shortcuts' && <ShortcutSheet onClose={close} />}
    </div>
  );
}
