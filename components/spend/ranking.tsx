'use client';

import Link from 'next/link';
import { useState } from 'react';
import { Button } from '@/components/ui/button';
import { Card } from '@/components/ui/page';
import { totalTokens } from '@/server/protocol/usage';
import { formatCacheHits, type Measure, type Slice } from './measures';

const FIRST_ROWS = 8;

/** A bar chart on its side, in HTML so that long names can be cut short and each row is a link. */
export function Ranking({ title, slices, measure }: { title: string; slices: Slice[]; measure: Measure }) {
  const [isWhole, setIsWhole] = useState(false);
  const ranked = slices.toSorted(
    (a, b) =>
      measure.amount(b.usage) - measure.amount(a.usage) || totalTokens(b.usage) - totalTokens(a.usage),
  );
  const most = (ranked[0] && measure.amount(ranked[0].usage)) || 1;
  const width = (amount: number) => ({ width: `${(amount / most) * 100}%` });
  return (
    <Card className="min-w-0 p-2">
      <h2 className="px-2 pt-2 pb-1.5 font-semibold">{title}</h2>
      <ol aria-label={title}>
        {ranked.slice(0, isWhole ? undefined : FIRST_ROWS).map(({ key, usage, href }) => (
          <li key={key}>
            <Link href={href} prefetch={false} className="block space-y-1.5 rounded-md p-2 hover:bg-muted/60">
              <span className="flex items-baseline gap-3 whitespace-nowrap tabular-nums">
                <span title={key} className="flex-1 truncate normal-nums">
                  {key}
                </span>
                {usage.cacheRead > 0 && (
                  <span className="text-muted-foreground text-xs max-sm:hidden">
                    {formatCacheHits(usage)} cached
                  </span>
                )}
                <span className="font-medium">{measure.describe(usage)}</span>
              </span>
              <span className="flex h-1.5 overflow-hidden rounded-full bg-muted">
                <span className="bg-primary/40" style={width(measure.cached(usage))} />
                <span className="bg-primary" style={width(measure.amount(usage) - measure.cached(usage))} />
              </span>
            </Link>
          </li>
        ))}
      </ol>
      {ranked.length > FIRST_ROWS && (
        <Button size="sm" variant="ghost" onClick={() => setIsWhole(!isWhole)}>
          {isWhole ? 'Show fewer' : `Show all ${ranked.length}`}
        </Button>
      )}
    </Card>
  );
}
