'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { usePathname, useRouter } from 'next/navigation';
import { useTRPC, useTRPCClient } from '@/components/api/trpc';
import { teamHref } from '@/components/shell/navigation';
import { ROLES } from '@/components/team/roles';
import { Button } from '@/components/ui/button';
import { QueryState } from '@/components/ui/states';
import type { Role } from '@/server/protocol/permissions';
import { AccountCard, LoadedAccountPage } from './account-page';
import { NewAccountForm } from './new-account-form';
import { OidcButton } from './oidc-button';
import { SignInInstead } from './sign-in';
import { SignedInAs } from './signed-in-as';
import { useVisitor } from './use-visitor';

export function Invitation({ token }: { token: string }) {
  const invitation = useQuery(useTRPC().account.invitation.queryOptions({ token }));
  return (
    <LoadedAccountPage query={invitation}>
      {(preview) =>
        preview.state === 'open' ? (
          <OpenInvitation token={token} {...preview} />
        ) : (
          <AccountCard
            title="Invitation unavailable"
            description={preview.message}
            footer={<SignInInstead />}
          />
        )
      }
    </LoadedAccountPage>
  );
}

function OpenInvitation({ token, teamName, role }: { token: string; teamName: string; role: Role }) {
  const client = useTRPCClient();
  const router = useRouter();
  const here = usePathname();
  const accept = useMutation(
    useTRPC().account.acceptInvitation.mutationOptions({
      onSuccess: ({ teamId }) => router.replace(teamHref(teamId)),
    }),
  );
  return (
    <QueryState query={useVisitor()} loading={null}>
      {(visitor) => (
        <AccountCard
          title={`Join ${teamName}`}
          description={`Your role will be ${role}. ${ROLES[role].description}`}
          footer={
            visitor ? <SignedInAs email={visitor.user.email} next={here} /> : <SignInInstead next={here} />
          }
        >
          {visitor ? (
            <Button
              variant="primary"
              size="lg"
              loading={accept.isPending || accept.isSuccess}
              onClick={() => accept.mutate({ token })}
            >
              Join the team
            </Button>
          ) : (
            <>
              <OidcButton next={here} />
              <NewAccountForm
                submitLabel="Create account and join"
                create={async (account) =>
                  teamHref((await client.account.signUp.mutate({ ...account, invitation: token })).teamId)
                }
              />
            </>
          )}
        </AccountCard>
      )}
    </QueryState>
  );
}
