'use client';

import { useMutation } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useTRPC } from '@/components/api/trpc';
import { teamHref } from '@/components/shell/navigation';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { Form } from '@/components/ui/form';
import { NameInput } from './fields';

export function CreateTeamForm() {
  const router = useRouter();
  const create = useMutation(
    useTRPC().account.createTeam.mutationOptions({ onSuccess: ({ id }) => router.push(teamHref(id)) }),
  );
  return (
    <Form onSubmit={(text) => create.mutate({ name: text('name') })}>
      <Field label="Team name">
        <NameInput name="name" />
      </Field>
      <Button type="submit" variant="primary" loading={create.isPending || create.isSuccess}>
        Create team
      </Button>
    </Form>
  );
}
