'use client';

import { useState } from 'react';
import { Button } from '@/components/ui/button';
import { cn } from '@/components/ui/cn';
import { Card, Section } from '@/components/ui/page';
import { DEFAULT_PROFILE, SELF } from '@/server/protocol/profile';
import { ACCESS_LABELS, ProfileLink, SCOPE_LABELS } from '../labels';
import type { ProfileSummary } from '../use-profiles';
import { type ChartNode, forestOf, idsIn, treeOf } from './trees';

const BOXES_AT_FIRST = 15;

type ById = Map<string, ProfileSummary>;

const indexOf = (profiles: ProfileSummary[]): ById =>
  new Map(profiles.map((profile) => [profile.canonicalId, profile]));

/** Every roster that one of the `matches` has or is on. */
export function DelegationChart({
  profiles,
  matches,
}: {
  profiles: ProfileSummary[];
  matches: ProfileSummary[];
}) {
  const byId = indexOf(profiles);
  const matching = indexOf(matches);
  const trees = forestOf([
    ...matches,
    ...profiles.filter(({ canonicalId }) => !matching.has(canonicalId)),
  ]).filter((tree) => idsIn(tree).some((id) => matching.has(id)));
  const everyone = byId.get(DEFAULT_PROFILE)?.delegates ?? [];
  const reached = matching.has(DEFAULT_PROFILE) ? everyone : everyone.filter((id) => matching.has(id));
  return (
    <div className="flex flex-col gap-6 pt-1">
      {trees.length > 0 && (
        <Section title="Rosters" description="Each profile may delegate to those on its right.">
          {trees.map((tree) => (
            <Tree key={tree.id} tree={tree} byId={byId} />
          ))}
        </Section>
      )}
      {reached.length > 0 && (
        <Section
          title="The coordinator"
          description="Its roster is made when a session starts, and holds these."
        >
          <Boxes ids={reached} byId={byId} />
        </Section>
      )}
    </div>
  );
}

/** Whom one profile may delegate to, and who may delegate to it. */
export function ProfileChart({ profiles, id }: { profiles: ProfileSummary[]; id: string }) {
  const byId = indexOf(profiles);
  const delegates = byId.get(id)?.delegates ?? [];
  const callers = profiles
    .filter((profile) => profile.delegates.includes(id))
    .map(({ canonicalId }) => canonicalId);
  return (
    <div className="flex flex-col gap-6">
      <Section
        title="Delegates to"
        description={delegates.length === 0 && 'Nobody. It does all of its work itself.'}
      >
        {id === DEFAULT_PROFILE ? (
          <Boxes ids={delegates} byId={byId} />
        ) : (
          delegates.length > 0 && <Tree tree={treeOf(profiles, id)} byId={byId} />
        )}
      </Section>
      <Section title="On the roster of" description={callers.length === 0 && 'Nobody.'}>
        <Boxes ids={callers} byId={byId} />
      </Section>
    </div>
  );
}

function Boxes({ ids, byId }: { ids: string[]; byId: ById }) {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? ids : ids.slice(0, BOXES_AT_FIRST);
  return (
    <>
      <ul className="grid grid-cols-[repeat(auto-fill,minmax(10.5rem,1fr))] gap-2">
        {shown.map((id) => (
          <li key={id}>
            <Box id={id} profile={byId.get(id)} />
          </li>
        ))}
      </ul>
      {shown.length < ids.length && (
        <Button className="self-start" onClick={() => setShowsAll(true)}>
          Show all {ids.length}
        </Button>
      )}
    </>
  );
}

function Tree({ tree, byId }: { tree: ChartNode; byId: ById }) {
  return (
    <Card className="overflow-x-auto bg-sidebar px-4 py-3">
      <div className="w-max">
        <Branch node={tree} byId={byId} />
      </div>
    </Card>
  );
}

/** A stub to the child, and its share of the line that joins the siblings. */
const CONNECTED =
  'relative pl-5 before:absolute before:top-1/2 before:left-0 before:w-5 before:border-input before:border-t after:absolute after:inset-y-0 after:left-0 after:border-input after:border-l first:after:top-1/2 last:after:bottom-1/2';

function Branch({ node: { id, children, isRepeat }, byId }: { node: ChartNode; byId: ById }) {
  return (
    <div className="flex items-center">
      <div className="w-44 py-1">
        <Box id={id} profile={byId.get(id)} />
      </div>
      {(isRepeat || children.length > 0) && <span className="mt-px w-5 border-input border-t" />}
      {isRepeat && <span className="pl-2 text-muted-foreground text-xs">opened elsewhere in this tree</span>}
      {children.length > 0 && (
        <ul aria-label={`Delegates of ${id}`}>
          {children.map((child) => (
            <li key={child.id} className={CONNECTED}>
              <Branch node={child} byId={byId} />
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

const BOX = 'block rounded-md border border-input/70 px-2.5 py-1.5';

function Box({ id, profile }: { id: string; profile: ProfileSummary | undefined }) {
  const label = (name: string, note: string) => (
    <>
      <span className="block truncate font-medium">{name}</span>
      <span className="block truncate text-muted-foreground text-xs">{note}</span>
    </>
  );
  if (!profile) {
    return (
      <div className={cn(BOX, 'border-dashed')}>
        {label(id, id === SELF ? 'A copy of itself' : 'Missing or archived')}
      </div>
    );
  }
  const { name, scope, access, unavailable } = profile;
  return (
    <ProfileLink
      id={id}
      title={id}
      className={cn(BOX, 'hover:border-primary', unavailable ? 'border-dashed' : 'bg-card shadow-xs')}
    >
      {label(name, `${SCOPE_LABELS[scope]} · ${unavailable ? 'Unavailable' : ACCESS_LABELS[access]}`)}
    </ProfileLink>
  );
}
