'use client';

import { useInfiniteQuery } from '@tanstack/react-query';
import { useTRPC } from '@/components/api/trpc';
import { Button } from '@/components/ui/button';
import { FormError } from '@/components/ui/form';
import { Card, Section } from '@/components/ui/page';
import { RelativeTime } from '@/components/ui/relative-time';
import { QueryState } from '@/components/ui/states';
import { describeAction, describeDetail } from './audit-text';

export function AuditLog() {
  const log = useInfiniteQuery(
    useTRPC().team.auditLog.infiniteQueryOptions({}, { getNextPageParam: (page) => page.nextCursor }),
  );
  return (
    <Section title="Audit log" description="Administrative acts, approvals and merges, newest first.">
      <QueryState query={log}>
        {({ pages }) => (
          <Card>
            <ol aria-label="Audit log" className="divide-y">
              {pages
                .flatMap(({ entries }) => entries)
                .map(({ position, action, actorName, detail, createdAt }) => (
                  <li key={position} className="flex gap-4 px-3 py-2">
                    <div className="wrap-anywhere min-w-0 flex-1">
                      <p>
                        <span className="font-medium">{describeAction(action)}</span>
                        <span className="text-muted-foreground"> by {actorName}</span>
                      </p>
                      <dl className="flex flex-wrap gap-x-4 text-xs">
                        {describeDetail(detail).map(([label, value]) => (
                          <div key={label} className="flex gap-1">
                            <dt className="shrink-0 text-muted-foreground">{label}</dt>
                            <dd>{value}</dd>
                          </div>
                        ))}
                      </dl>
                    </div>
                    <RelativeTime
                      at={createdAt}
                      className="shrink-0 text-muted-foreground text-xs leading-5"
                    />
                  </li>
                ))}
            </ol>
          </Card>
        )}
      </QueryState>
      {log.isFetchNextPageError && <FormError error={log.error} />}
      {log.hasNextPage && (
        <Button className="self-center" loading={log.isFetchingNextPage} onClick={() => log.fetchNextPage()}>
          Show older entries
        </Button>
      )}
    </Section>
  );
}
