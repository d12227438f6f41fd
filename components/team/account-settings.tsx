'use client';

import { useMutation } from '@tanstack/react-query';
import { useRef } from 'react';
import { toast } from 'sonner';
import { NewPasswordField } from '@/components/account/fields';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { Button } from '@/components/ui/button';
import { ConfirmDialog } from '@/components/ui/confirm-dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Input } from '@/components/ui/input';
import { Section } from '@/components/ui/page';
import { Person } from './members/person';

export function AccountSettings() {
  const { user, name } = useTeam();
  const leave = useMutation(
    useTRPC().team.members.leave.mutationOptions({ onSuccess: () => window.location.assign('/') }),
  );
  return (
    <>
      <Section title="Your account">
        <Person {...user} />
      </Section>
      <Section
        title="Password"
        description={
          user.hasPassword
            ? 'Changing it signs you out everywhere else.'
            : 'You sign in with single sign-on, and have no password here.'
        }
      >
        {user.hasPassword && <PasswordForm email={user.email} />}
      </Section>
      <Section
        title="Leave the team"
        description="Your sessions stay. The API keys, invitations and shared links that you made are revoked."
      >
        <ConfirmDialog
          trigger={<Button className="self-start text-danger">Leave the team</Button>}
          title={`Leave ${name}?`}
          description="You will need an invitation to come back."
          confirmLabel="Leave"
          danger
          onConfirm={() => leave.mutateAsync()}
        />
      </Section>
    </>
  );
}

function PasswordForm({ email }: { email: string }) {
  const form = useRef<HTMLFormElement>(null);
  const change = useMutation(
    useTRPC().account.changePassword.mutationOptions({
      meta: { inlineError: true },
      onSuccess() {
        form.current?.reset();
        toast.success('Password changed');
      },
    }),
  );
  return (
    <Form
      ref={form}
      className="max-w-sm"
      onSubmit={(text) => change.mutate({ currentPassword: text('current'), newPassword: text('password') })}
    >
      {/* Tells a password manager whose password this is. */}
      <input hidden readOnly autoComplete="username" value={email} />
      <Field label="Current password">
        <Input name="current" type="password" autoComplete="current-password" required />
      </Field>
      <NewPasswordField label="New password" />
      <FormError error={change.error} />
      <Button type="submit" className="self-start" loading={change.isPending}>
        Change password
      </Button>
    </Form>
  );
}
