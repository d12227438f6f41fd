'use client';

import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { ApiProvider } from '@/components/api/api-provider';
import { useTRPC } from '@/components/api/trpc';
import { NEW_SESSION, teamHref } from '@/components/shell/navigation';
import { ProviderForm } from '@/components/team/models/provider-form';
import { AccountCard, LoadedAccountPage, Redirect } from './account-page';

export function SetUpModel({ teamId }: { teamId: string }) {
  return (
    <ApiProvider teamId={teamId}>
      <FirstModel next={teamHref(teamId, NEW_SESSION.path)} />
    </ApiProvider>
  );
}

/** Moves on as soon as the team has a model, whether from this form or from the server's variables. */
function FirstModel({ next }: { next: string }) {
  const overview = useQuery(useTRPC().models.overview.queryOptions());
  const description = (
    <>
      Your agents use the first model that you add. None at hand?{' '}
      <Link href={next} className="link">
        Skip and try the demo
      </Link>
    </>
  );
  return (
    <LoadedAccountPage query={overview}>
      {({ hasDefault }) =>
        hasDefault ? (
          <Redirect to={next} />
        ) : (
          <AccountCard
            step="Step 2 of 2"
            title="Connect a model"
            description={description}
            className="max-w-lg"
          >
            <ProviderForm submitLabel="Finish" />
          </AccountCard>
        )
      }
    </LoadedAccountPage>
  );
}
