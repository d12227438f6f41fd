'use client';

import Link from 'next/link';
import { memo } from 'react';
import { formatCount } from '@/components/ui/format';
import { Table, Td, Th } from '@/components/ui/table';
import { shortNameOf } from '@/server/protocol/profile';
import { ACCESS_LABELS, gistOf, SCOPE_LABELS, StateBadges } from './labels';
import { type ProfileSummary, useProfileLinks } from './use-profiles';

const NAMES_SHOWN = 3;
const FROM_TABLET = 'max-md:hidden';
const FROM_LAPTOP = 'max-lg:hidden';

export function ProfileTable({ profiles }: { profiles: ProfileSummary[] }) {
  const links = useProfileLinks();
  return (
    <Table label="Profiles" className="table-fixed">
      <thead>
        <tr>
          <Th>Name</Th>
          <Th className="w-24">Scope</Th>
          <Th className={`w-20 ${FROM_LAPTOP}`}>Kind</Th>
          <Th className={`w-28 ${FROM_TABLET}`}>Model role</Th>
          <Th className={`w-[19%] ${FROM_LAPTOP}`}>Tools</Th>
          <Th className={`w-[15%] ${FROM_LAPTOP}`}>Delegates</Th>
        </tr>
      </thead>
      <tbody>
        {profiles.map((profile) => (
          <Row key={profile.id} profile={profile} href={links.profile(profile.canonicalId)} />
        ))}
      </tbody>
    </Table>
  );
}

const Row = memo(function Row({ profile, href }: { profile: ProfileSummary; href: string }) {
  const { name, description, scope, role, tools, access, delegates, unavailable, shadowedBy, path } = profile;
  const note = unavailable ?? (shadowedBy ? `Its short name stands for ${shadowedBy}.` : gistOf(description));
  return (
    <tr className="relative hover:bg-sidebar">
      <Td className="py-2">
        <div className="flex items-center gap-2">
          <Link href={href} prefetch={false} className="truncate font-medium after:absolute after:inset-0">
            {name}
          </Link>
          <StateBadges profile={profile} />
        </div>
        <p className={`text-muted-foreground text-xs ${unavailable ? '' : 'truncate'}`}>{note}</p>
      </Td>
      <Td>
        {SCOPE_LABELS[scope]}
        {path && <p className="text-muted-foreground text-xs">From a file</p>}
      </Td>
      <Td className={`capitalize ${FROM_LAPTOP}`}>{profile.kind}</Td>
      <Td className={`truncate ${FROM_TABLET}`}>{role}</Td>
      <Td className={FROM_LAPTOP}>
        {ACCESS_LABELS[access]}
        <p className="truncate text-muted-foreground text-xs">{tools.join(', ')}</p>
      </Td>
      <Td className={FROM_LAPTOP}>
        {delegates.length > 0 ? (
          formatCount(delegates.length, 'delegate')
        ) : (
          <span className="text-muted-foreground">None</span>
        )}
        <p className="truncate text-muted-foreground text-xs">
          {delegates.slice(0, NAMES_SHOWN).map(shortNameOf).join(', ')}
          {delegates.length > NAMES_SHOWN && ', …'}
        </p>
      </Td>
    </tr>
  );
});
