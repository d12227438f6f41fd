'use client';

import { Fragment, type ReactNode } from 'react';
import { Badge } from '@/components/ui/badge';
import { formatCount } from '@/components/ui/format';
import { Card, Section } from '@/components/ui/page';
import { DEFAULT_PROFILE } from '@/server/protocol/profile';
import { FormatSwitch, useFormat, YamlEditor } from './editor/format';
import { ACCESS_LABELS } from './labels';
import type { ProfileDetails } from './use-profiles';

/** A profile for someone who cannot edit it. */
export function ProfileFacts({ details }: { details: ProfileDetails }) {
  const [format, setFormat] = useFormat();
  return (
    <div className="flex flex-col gap-5">
      <FormatSwitch format={format} onChange={setFormat}>
        {whyReadOnly(details)}
      </FormatSwitch>
      {format === 'yaml' ? (
        <YamlEditor value={details.yaml} />
      ) : (
        <>
          <dl className="grid gap-x-6 gap-y-1 sm:grid-cols-[8rem_minmax(0,1fr)] sm:gap-y-3">
            {factsOf(details).map(([term, fact]) => (
              <Fragment key={term}>
                <dt className="text-muted-foreground max-sm:not-first:mt-2">{term}</dt>
                <dd className="wrap-anywhere flex flex-wrap gap-1 whitespace-pre-line">{fact}</dd>
              </Fragment>
            ))}
          </dl>
          <Section title="System prompt">
            <Card className="wrap-anywhere whitespace-pre-wrap p-4 text-base">
              {details.profile.systemPrompt || 'None.'}
            </Card>
          </Section>
        </>
      )}
    </div>
  );
}

function whyReadOnly({ scope, path }: ProfileDetails): string {
  if (path) return `Read from ${path} in the repository. Change it there.`;
  return scope === 'builtin'
    ? 'Built-in profiles cannot be edited. An admin can clone one.'
    : 'Only admins can edit profiles.';
}

function factsOf({ id, profile, role, access, delegates }: ProfileDetails): [string, ReactNode][] {
  const tools = profile.tools.map((tool) => {
    const policy = profile.policies[tool] ?? 'allow';
    return (
      <Badge key={tool} tone={policy === 'allow' ? 'neutral' : 'warning'}>
        {policy === 'allow' ? tool : `${tool}: ${policy}`}
      </Badge>
    );
  });
  const roster =
    id === DEFAULT_PROFILE
      ? `${formatCount(delegates.length, 'profile')}, found when a session starts`
      : delegates.join(', ');
  const facts: [string, ReactNode][] = [
    ['Description', profile.description],
    ['ACP connection', profile.external?.connection],
    ['Model role', role],
    ['Workspace', ACCESS_LABELS[access]],
    ['Tools', tools.length > 0 ? tools : 'None'],
    ['Delegates', roster || 'None'],
    ['Rounds in a turn', profile.maxTurns],
  ];
  return facts.filter(([, fact]) => fact);
}
