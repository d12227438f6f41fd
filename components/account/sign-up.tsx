'use client';

import { useQuery } from '@tanstack/react-query';
import { useTRPC, useTRPCClient } from '@/components/api/trpc';
import { teamHref } from '@/components/shell/navigation';
import { AccountCard, LoadedAccountPage } from './account-page';
import { NewAccountForm } from './new-account-form';
import { OidcButton } from './oidc-button';
import { SignInInstead } from './sign-in';

export function SignUp() {
  const client = useTRPCClient();
  const status = useQuery(useTRPC().account.status.queryOptions());
  return (
    <LoadedAccountPage query={status}>
      {({ openSignUp }) =>
        openSignUp ? (
          <AccountCard title="Create an account" footer={<SignInInstead />}>
            <OidcButton next="/" />
            <NewAccountForm
              asksTeamName
              submitLabel="Create account"
              create={async (account, teamName) =>
                teamHref((await client.account.signUp.mutate({ ...account, teamName })).teamId)
              }
            />
          </AccountCard>
        ) : (
          <AccountCard
            title="Sign-up is by invitation"
            description="Ask an admin of your team for an invitation link."
            footer={<SignInInstead />}
          />
        )
      }
    </LoadedAccountPage>
  );
}
