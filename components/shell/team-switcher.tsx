'use client';

import { ChevronsUpDown, Plus } from 'lucide-react';
import { useRouter } from 'next/navigation';
import { useState } from 'react';
import { CreateTeamForm } from '@/components/account/create-team-form';
import { useTeam } from '@/components/api/use-team';
import { Avatar } from '@/components/ui/avatar';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import {
  Menu,
  MenuItem,
  MenuLabel,
  MenuRadioGroup,
  MenuRadioItem,
  MenuSeparator,
} from '@/components/ui/menu';
import { teamHref } from './navigation';

export function TeamSwitcher() {
  const team = useTeam();
  const router = useRouter();
  const [isCreating, setIsCreating] = useState(false);
  const trigger = (
    <Button
      variant="ghost"
      aria-label={`Team: ${team.name}`}
      className="justify-start gap-2 px-1.5 text-foreground"
    >
      <Avatar name={team.name} className="rounded-md bg-primary text-primary-foreground" />
      <span className="truncate font-semibold">{team.name}</span>
      <ChevronsUpDown className="ml-auto size-3.5 text-muted-foreground" />
    </Button>
  );
  return (
    <>
      <Menu trigger={trigger} align="start" className="w-56">
        <MenuLabel>Teams</MenuLabel>
        <MenuRadioGroup value={team.id} onValueChange={(id) => router.push(teamHref(id))}>
          {team.teams.map(({ id, name }) => (
            <MenuRadioItem key={id} value={id}>
              <Avatar name={name} className="rounded-md" />
              <span className="truncate">{name}</span>
            </MenuRadioItem>
          ))}
        </MenuRadioGroup>
        {team.canCreateTeam && (
          <>
            <MenuSeparator />
            <MenuItem onSelect={() => setIsCreating(true)}>
              <Plus className="mx-0.5" />
              New team
            </MenuItem>
          </>
        )}
      </Menu>
      <Dialog
        open={isCreating}
        onOpenChange={setIsCreating}
        size="sm"
        title="New team"
        description="A team has its own members, models, projects and sessions."
      >
        <CreateTeamForm />
      </Dialog>
    </>
  );
}
