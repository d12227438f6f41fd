'use client';

import { teamHref } from '@/components/shell/navigation';
import { QueryState } from '@/components/ui/states';
import { AccountCard, AccountPage, Redirect } from './account-page';
import { CreateTeamForm } from './create-team-form';
import { lastTeam } from './sign-in-flow';
import { SignedInAs } from './signed-in-as';
import { useVisitor } from './use-visitor';

/** Leads to the last team, or to the sign-in page, which leads on to set-up if that is due. */
export function Home() {
  return (
    <QueryState query={useVisitor()} loading={null}>
      {(visitor) => {
        if (!visitor) return <Redirect to="/sign-in" />;
        const team = lastTeam(visitor.teams);
        if (team) return <Redirect to={teamHref(team.id)} />;
        const invite = 'Ask an admin of a team for an invitation link';
        return (
          <AccountPage>
            <AccountCard
              title="You are in no team"
              description={visitor.canCreateTeam ? `${invite}, or start your own.` : `${invite}.`}
              footer={<SignedInAs email={visitor.user.email} />}
            >
              {visitor.canCreateTeam && <CreateTeamForm />}
            </AccountCard>
          </AccountPage>
        );
      }}
    </QueryState>
  );
}
