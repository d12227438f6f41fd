'use client';

import { useMutation } from '@tanstack/react-query';
import { useTRPCClient } from '@/components/api/trpc';
import { Button } from '@/components/ui/button';
import { Form, FormError } from '@/components/ui/form';
import { AccountCard, AccountPage } from './account-page';
import { NewPasswordField } from './fields';
import { signInWithPassword } from './sign-in-flow';

export function ResetPassword({ token }: { token: string }) {
  const client = useTRPCClient();
  const reset = useMutation({
    async mutationFn(password: string) {
      const { email } = await client.account.resetPassword.mutate({ token, password });
      await signInWithPassword({ email, password }, '/');
    },
    meta: { inlineError: true },
  });
  return (
    <AccountPage>
      <AccountCard title="Choose a new password" description="This signs you out everywhere else.">
        <Form onSubmit={(text) => reset.mutate(text('password'))}>
          <NewPasswordField label="New password" />
          <FormError error={reset.error} />
          <Button type="submit" variant="primary" size="lg" loading={reset.isPending || reset.isSuccess}>
            Save and sign in
          </Button>
        </Form>
      </AccountCard>
    </AccountPage>
  );
}
