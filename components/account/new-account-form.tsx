'use client';

import { useMutation } from '@tanstack/react-query';
import { Button } from '@/components/ui/button';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import type { NewAccount } from '@/server/protocol/accounts';
import { EmailField, NameInput, NewPasswordField } from './fields';
import { signInWithPassword } from './sign-in-flow';

interface Props {
  submitLabel: string;
  asksTeamName?: boolean;
  /** Makes the account, and returns the page to open once it is signed in. */
  create(account: NewAccount, teamName: string): Promise<string>;
}

export function NewAccountForm({ submitLabel, asksTeamName, create }: Props) {
  const submit = useMutation({
    async mutationFn(text: (name: string) => string) {
      const account = { name: text('name'), email: text('email'), password: text('password') };
      await signInWithPassword(account, await create(account, text('teamName')));
    },
    meta: { inlineError: true },
  });
  return (
    <Form onSubmit={submit.mutate}>
      <Field label="Your name">
        <NameInput name="name" autoComplete="name" autoFocus />
      </Field>
      <EmailField />
      <NewPasswordField label="Password" />
      {asksTeamName && (
        <Field label="Team name">
          <NameInput name="teamName" autoComplete="organization" />
        </Field>
      )}
      <FormError error={submit.error} />
      <Button type="submit" variant="primary" size="lg" loading={submit.isPending || submit.isSuccess}>
        {submitLabel}
      </Button>
    </Form>
  );
}
