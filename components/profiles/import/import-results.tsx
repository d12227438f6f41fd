'use client';

import Link from 'next/link';
import type { RouterOutputs } from '@/components/api/trpc';
import { Badge, type Tone } from '@/components/ui/badge';
import { formatCount } from '@/components/ui/format';
import { describeFault, Warnings } from '../labels';
import { useProfileLinks } from '../use-profiles';

type FileResult = RouterOutputs['profile']['import']['results'][number];

const OUTCOMES: Record<FileResult['outcome'], { label: string; tone: Tone }> = {
  created: { label: 'Created', tone: 'success' },
  updated: { label: 'New version', tone: 'primary' },
  unchanged: { label: 'Unchanged', tone: 'neutral' },
  refused: { label: 'Refused', tone: 'danger' },
};

const urgencyOf = ({ error, warnings }: FileResult) => (error ? 2 : Math.min(warnings.length, 1));

/** What needs attention comes first. */
export function ImportResults({
  results,
  projectId,
}: {
  results: FileResult[];
  projectId: string | undefined;
}) {
  const links = useProfileLinks();
  const imported = results.filter(({ error }) => !error).length;
  const warned = results.filter(({ warnings }) => warnings.length > 0).length;
  return (
    <div className="space-y-2">
      <p role="status" className="font-medium">
        Imported {imported} of {formatCount(results.length, 'file')}
        {warned > 0 && `, ${warned} with warnings`}
      </p>
      <ul aria-label="Results" className="divide-y rounded-lg border">
        {results
          .toSorted((a, b) => urgencyOf(b) - urgencyOf(a))
          .map(({ path, outcome, canonicalId, warnings, error }) => (
            <li key={`${path} ${outcome}`} className="wrap-anywhere space-y-0.5 px-3 py-2">
              <div className="flex items-start justify-between gap-3">
                <p className="flex min-w-0 flex-wrap items-baseline gap-x-2">
                  {canonicalId && (
                    <Link
                      href={links.profile(canonicalId, projectId)}
                      prefetch={false}
                      className="font-medium hover:underline"
                    >
                      {canonicalId}
                    </Link>
                  )}
                  <span className={error ? 'font-medium' : 'text-muted-foreground text-xs'}>{path}</span>
                </p>
                <Badge tone={OUTCOMES[outcome].tone}>{OUTCOMES[outcome].label}</Badge>
              </div>
              {error && <p className="text-danger text-xs">{describeFault(error)}</p>}
              {warnings.length > 0 && (
                <div className="text-warning text-xs">
                  <Warnings warnings={warnings} />
                </div>
              )}
            </li>
          ))}
      </ul>
    </div>
  );
}
