'use client';

import { useQuery } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import { useTRPC, useTRPCClient } from '@/components/api/trpc';
import { AccountCard, LoadedAccountPage } from './account-page';
import { NewAccountForm } from './new-account-form';
import { SignInInstead } from './sign-in';

export function SetUp() {
  const status = useQuery(useTRPC().account.status.queryOptions());
  return (
    <LoadedAccountPage query={status}>
      {({ needsSetup }) =>
        needsSetup ? (
          <FirstAccount />
        ) : (
          <AccountCard title="Deputree is already set up" description={<SignInInstead />} />
        )
      }
    </LoadedAccountPage>
  );
}

function FirstAccount() {
  const client = useTRPCClient();
  const token = useSearchParams().get('token');
  if (!token) {
    return (
      <AccountCard
        title="Open your set-up link"
        description="This installation has no account yet. To create the first, open the link that the server printed in its terminal when it started."
      />
    );
  }
  return (
    <AccountCard
      step="Step 1 of 2"
      title="Create your account"
      description="The first account is the operator of this installation, and owns its first team."
    >
      <NewAccountForm
        asksTeamName
        submitLabel="Continue"
        create={async (account, teamName) =>
          `/setup/${(await client.account.setUp.mutate({ ...account, teamName, token })).teamId}`
        }
      />
    </AccountCard>
  );
}
