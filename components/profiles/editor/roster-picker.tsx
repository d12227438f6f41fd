'use client';

import { Pin, PinOff, Plus, X } from 'lucide-react';
import { useState } from 'react';
import { Badge } from '@/components/ui/badge';
import { Button, IconButton } from '@/components/ui/button';
import { Input } from '@/components/ui/input';
import { Card } from '@/components/ui/page';
import { Popover } from '@/components/ui/popover';
import { Checkbox } from '@/components/ui/toggle';
import { LIMITS } from '@/server/protocol/limits';
import { DEFAULT_PROFILE, type RosterEntry, SELF } from '@/server/protocol/profile';
import { gistOf, SCOPE_LABELS, StateBadges } from '../labels';
import { searchProfiles } from '../search';
import { type ProfileSummary, useProfiles } from '../use-profiles';

const CHOICES_SHOWN = 50;

interface Props {
  /** The canonical id of the profile whose roster it is. */
  owner: string;
  projectId: string | undefined;
  roster: RosterEntry[];
  onChange(roster: RosterEntry[]): void;
}

const isEntryOf = ({ id }: RosterEntry, member: Pick<ProfileSummary, 'id' | 'canonicalId'>) =>
  id === member.id || id === member.canonicalId;

export function RosterPicker(props: Props) {
  const { roster, onChange } = props;
  const profiles = useProfiles(props.projectId).data?.profiles;
  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">Delegates</legend>
      <Card className="divide-y">
        {/* Above the members, so that the open picker stays put as they are added. */}
        <div className="flex items-center justify-between gap-2 p-1 pr-3">
          <Popover
            label="Choose delegates"
            className="flex max-h-[min(24rem,var(--radix-popper-available-height))] w-96 flex-col gap-2 p-2"
            trigger={
              <Button variant="ghost" className="px-2" disabled={!profiles}>
                <Plus />
                Add delegates
              </Button>
            }
          >
            <Choices {...props} profiles={profiles ?? []} />
          </Popover>
          <span className="text-muted-foreground text-xs tabular-nums">
            {roster.length} of {LIMITS.rosterEntries}
          </span>
        </div>
        {roster.map((entry) => (
          <Member
            key={entry.id}
            entry={entry}
            profiles={profiles}
            onChange={(changed) =>
              onChange(roster.flatMap((each) => (each === entry ? (changed ?? []) : each)))
            }
          />
        ))}
      </Card>
    </fieldset>
  );
}

interface MemberProps {
  entry: RosterEntry;
  profiles: ProfileSummary[] | undefined;
  /** With no entry, the member is removed. */
  onChange(entry?: RosterEntry): void;
}

function Member({ entry, profiles, onChange }: MemberProps) {
  const member = profiles?.find((profile) => isEntryOf(entry, profile));
  const name = entry.name ?? member?.name ?? entry.id;
  const { version, ...unpinned } = entry;
  return (
    <div className="flex h-9 items-center gap-2 pr-1.5 pl-3">
      <span className="truncate font-medium">{name}</span>
      {member && <StateBadges profile={member} />}
      {profiles && !member && entry.id !== SELF && <Badge tone="warning">Missing or archived</Badge>}
      <span className="min-w-0 flex-1 basis-0 truncate text-muted-foreground text-xs">
        {entry.id === SELF ? 'Copies of this profile' : member && SCOPE_LABELS[member.scope]}
      </span>
      {member && member.id !== member.canonicalId && (
        <>
          <span className="whitespace-nowrap text-muted-foreground text-xs">
            {version ? `Version ${version} of ${member.version}` : 'Latest'}
          </span>
          <IconButton
            size="sm"
            label={
              version ? `Follow the latest version of ${name}` : `Pin ${name} to version ${member.version}`
            }
            onClick={() => onChange(version ? unpinned : { ...entry, version: member.version })}
          >
            {version ? <PinOff /> : <Pin />}
          </IconButton>
        </>
      )}
      <IconButton size="sm" label={`Remove ${name}`} onClick={() => onChange()}>
        <X />
      </IconButton>
    </div>
  );
}

function Choices({ owner, roster, onChange, profiles }: Props & { profiles: ProfileSummary[] }) {
  const [search, setSearch] = useState('');
  const others = profiles.filter(
    ({ canonicalId }) => canonicalId !== owner && canonicalId !== DEFAULT_PROFILE,
  );
  const matches = searchProfiles(others, search);

  function choice(member: Pick<ProfileSummary, 'id' | 'canonicalId'>, hint: string) {
    const without = roster.filter((entry) => !isEntryOf(entry, member));
    const isChosen = without.length < roster.length;
    return (
      <Checkbox
        key={member.id}
        className="rounded-md px-2 py-1.5 hover:bg-muted [&>div]:flex-1 [&_p]:truncate"
        label={member.canonicalId}
        hint={hint}
        checked={isChosen}
        disabled={!isChosen && roster.length >= LIMITS.rosterEntries}
        onCheckedChange={(isOn) => onChange(isOn ? [...roster, { id: member.canonicalId }] : without)}
      />
    );
  }

  return (
    <>
      <Input
        type="search"
        aria-label="Search delegates"
        placeholder="Search"
        className="shrink-0"
        value={search}
        onChange={(event) => setSearch(event.target.value)}
      />
      <div className="relative min-h-0 overflow-y-auto">
        {matches
          .slice(0, CHOICES_SHOWN)
          .map((member) => choice(member, member.unavailable ?? gistOf(member.description)))}
        {SELF.includes(search.trim().toLowerCase())
          ? choice({ id: SELF, canonicalId: SELF }, 'Copies of this profile, which do not delegate.')
          : matches.length === 0 && <p className="p-2 text-muted-foreground">No profile matches.</p>}
        {matches.length > CHOICES_SHOWN && (
          <p className="p-2 text-muted-foreground text-xs">
            Search to see the other {matches.length - CHOICES_SHOWN}.
          </p>
        )}
      </div>
    </>
  );
}
