'use client';

import { Keyboard, LogOut, UserRound } from 'lucide-react';
import Link from 'next/link';
import { signOut } from '@/components/account/sign-in-flow';
import { useTeam } from '@/components/api/use-team';
import { Avatar } from '@/components/ui/avatar';
import { Button } from '@/components/ui/button';
import { Kbd } from '@/components/ui/kbd';
import {
  Menu,
  MenuItem,
  MenuLabel,
  MenuRadioGroup,
  MenuRadioItem,
  MenuSeparator,
} from '@/components/ui/menu';
import { THEMES, useTheme } from './theme';

export function AccountMenu({ onOpenShortcuts }: { onOpenShortcuts(): void }) {
  const { user, href } = useTeam();
  const { theme, setTheme } = useTheme();
  const trigger = (
    <Button variant="ghost" aria-label={`Account: ${user.name}`} className="justify-start gap-2 px-1.5">
      <Avatar name={user.name} />
      <span className="truncate">{user.name}</span>
    </Button>
  );
  return (
    <Menu trigger={trigger} side="top" align="start" className="w-56">
      <MenuLabel>{user.email}</MenuLabel>
      <MenuItem asChild>
        <Link href={href('/settings/account')}>
          <UserRound />
          Account
        </Link>
      </MenuItem>
      <MenuItem onSelect={onOpenShortcuts}>
        <Keyboard />
        Keyboard shortcuts
        <Kbd className="ml-auto">?</Kbd>
      </MenuItem>
      <MenuSeparator />
      <MenuLabel>Theme</MenuLabel>
      <MenuRadioGroup aria-label="Theme" value={theme} onValueChange={setTheme}>
        {THEMES.map(({ id, label, icon: Icon }) => (
          <MenuRadioItem key={id} value={id}>
            <Icon />
            {label}
          </MenuRadioItem>
        ))}
      </MenuRadioGroup>
      <MenuSeparator />
      <MenuItem onSelect={() => signOut()}>
        <LogOut />
        Sign out
      </MenuItem>
    </Menu>
  );
}
