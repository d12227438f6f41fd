'use client';

import { useMutation } from '@tanstack/react-query';
import Link from 'next/link';
import { useTRPC, useTRPCClient } from '@/components/api/trpc';
import { useRefresh } from '@/components/api/use-refresh';
import { useTeam } from '@/components/api/use-team';
import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import { DEFAULT_ROLE } from '@/server/protocol/model-settings';

const list = new Intl.ListFormat('en');

/** Offers to make a model role of each tier, as a copy of the default role. */
export function TierOffer({ tiers }: { tiers: string[] }) {
  const team = useTeam();
  const client = useTRPCClient();
  const making = useMutation({
    ...useRefresh(useTRPC().models.pathFilter()),
    async mutationFn() {
      const { roles } = await client.models.settings.query();
      const template = roles.find(({ name }) => name === DEFAULT_ROLE);
      if (!template) throw new Error('Choose a model for the default role first, in the model settings.');
      for (const name of tiers.filter((tier) => !roles.some((role) => role.name === tier))) {
        await client.models.saveRole.mutate({ ...template, name, isNew: true });
      }
    },
  });
  if (tiers.length === 0) return null;

  if (making.isSuccess) {
    return (
      <Callout tone="success">
        Made {list.format(tiers)} from the default role.{' '}
        <Link href={team.href('/settings/models')} className="link">
          Choose models
        </Link>
      </Callout>
    );
  }
  const action = (
    <Button loading={making.isPending} onClick={() => making.mutate()}>
      {tiers.length === 1 ? 'Make it a role' : 'Make them roles'}
    </Button>
  );
  return (
    <Callout tone="primary" action={action}>
      These files ask for {list.format(tiers)}. Without a role of that name, the default role answers.
    </Callout>
  );
}
