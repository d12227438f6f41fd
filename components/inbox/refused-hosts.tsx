'use client';

import { useMutation } from '@tanstack/react-query';
import Link from 'next/link';
import { toast } from 'sonner';
import { type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { titleOf } from '@/components/dashboard/session-title';
import { Button } from '@/components/ui/button';
import { Card, Section } from '@/components/ui/page';
import { RelativeTime } from '@/components/ui/relative-time';

type RefusedHost = RouterOutputs['environment']['refusedHosts'][number];

export function RefusedHosts({ hosts }: { hosts: RefusedHost[] }) {
  const mayDecide = useTeam().can('environments:manage');
  return (
    <Section
      title="Refused hosts"
      description={
        mayDecide
          ? 'Allowing one opens it at once, to every session in that environment.'
          : 'An admin can allow these.'
      }
    >
      <Card>
        <ol aria-label="Refused hosts" className="divide-y">
          {hosts.map((each) => (
            <HostRow key={`${each.environmentId} ${each.host}`} {...each} />
          ))}
        </ol>
      </Card>
    </Section>
  );
}

function HostRow({ environmentId, environmentName, host, session, createdAt }: RefusedHost) {
  const team = useTeam();
  const { mutate, isPending, isSuccess } = useMutation(
    useTRPC().environment.decideHost.mutationOptions({
      onSuccess: (_, { isAllowed }) => void (isAllowed && toast.success(`${host} is allowed`)),
    }),
  );
  const decide = (isAllowed: boolean) => ({
    size: 'sm' as const,
    disabled: isPending || isSuccess,
    onClick: () => mutate({ environmentId, host, isAllowed }),
  });
  return (
    <li data-row={`${environmentId}-${host}`} className="flex items-center gap-2 px-3 py-2.5">
      <div className="min-w-0 flex-1">
        {/* Never cut short: the end of a name says whose it is. */}
        <p className="wrap-anywhere font-medium font-mono">{host}</p>
        <p className="truncate text-muted-foreground text-xs">
          {environmentName} environment · <RelativeTime at={createdAt} />
          {session && (
            <>
              {' · '}
              <Link
                href={team.href(`/sessions/${session.id}`)}
                prefetch={false}
                className="underline decoration-input underline-offset-2"
              >
                {titleOf(session)}
              </Link>
            </>
          )}
        </p>
      </div>
      {team.can('environments:manage') && (
        <>
          <Button variant="ghost" aria-label={`Dismiss ${host}`} {...decide(false)}>
            Dismiss
          </Button>
          <Button variant="primary" aria-label={`Allow ${host}`} {...decide(true)}>
            Allow
          </Button>
        </>
      )}
    </li>
  );
}
