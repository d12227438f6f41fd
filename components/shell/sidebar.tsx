'use client';

import { Search } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import { useTeam } from '@/components/api/use-team';
import { InboxCount } from '@/components/inbox/inbox-count';
import { Kbd } from '@/components/ui/kbd';
import { AccountMenu } from './account-menu';
import { DESTINATIONS, destinationOf, NEW_SESSION } from './navigation';
import { TeamSwitcher } from './team-switcher';

const ROW =
  'flex h-7.5 pointer-coarse:h-10 w-full items-center gap-2.5 rounded-md px-2 font-medium text-muted-foreground hover:bg-muted hover:text-foreground aria-[current=page]:bg-selected aria-[current=page]:text-foreground';

interface Props {
  onOpenPalette(): void;
  onOpenShortcuts(): void;
}

export function Sidebar({ onOpenPalette, onOpenShortcuts }: Props) {
  const team = useTeam();
  const current = destinationOf(usePathname().slice(team.href().length));

  const link = ({ label, path, icon: Icon }: typeof NEW_SESSION) => (
    <Link
      key={path}
      href={team.href(path)}
      aria-current={path === current?.path ? 'page' : undefined}
      className={ROW}
    >
      <Icon />
      {label}
      {path === '/inbox' && <InboxCount />}
    </Link>
  );

  return (
    <nav aria-label="Main" className="flex h-full flex-col gap-3 overflow-y-auto bg-sidebar p-2">
      <TeamSwitcher />
      <div className="space-y-px">
        {team.can('sessions:run') && link(NEW_SESSION)}
        <button type="button" onClick={onOpenPalette} className={ROW}>
          <Search />
          Commands
          <Kbd className="pointer-coarse:hidden ml-auto">mod+k</Kbd>
        </button>
      </div>
      <div className="flex-1 space-y-px">{DESTINATIONS.map(link)}</div>
      <AccountMenu onOpenShortcuts={onOpenShortcuts} />
    </nav>
  );
}
