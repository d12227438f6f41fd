import type { ComponentProps } from 'react';
import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import { MIN_PASSWORD_LENGTH, nameSchema } from '@/server/protocol/accounts';

export function NameInput(props: ComponentProps<typeof Input>) {
  return <Input required maxLength={nameSchema.maxLength ?? undefined} autoComplete="off" {...props} />;
}

export function EmailField({ autoFocus }: { autoFocus?: boolean }) {
  return (
    <Field label="Email">
      <Input name="email" type="email" autoComplete="username" required autoFocus={autoFocus} />
    </Field>
  );
}

export function NewPasswordField({ label }: { label: string }) {
  return (
    <Field label={label} hint={`At least ${MIN_PASSWORD_LENGTH} characters.`}>
      <Input
        name="password"
        type="password"
        autoComplete="new-password"
        minLength={MIN_PASSWORD_LENGTH}
        required
      />
    </Field>
  );
}
