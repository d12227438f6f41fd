'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { useRouter } from 'next/navigation';
import { useTRPC } from '@/components/api/trpc';
import { Button } from '@/components/ui/button';
import { Dialog, DialogClose, DialogFooter } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Select, Textarea } from '@/components/ui/input';
import type { EventOf } from '@/server/protocol/events';
import type { Member } from '../context';
import { useProfiles } from '../use-profiles';

interface Props {
  member: Member;
  message: EventOf<'message.queued'>;
  onClose(): void;
}

export function RetryDialog({ member, message, onClose }: Props) {
  const trpc = useTRPC();
  const router = useRouter();
  const profiles = useProfiles(member);
  const roles = useQuery(trpc.models.overview.queryOptions()).data?.roles ?? [];
  const retry = useMutation(
    trpc.session.retry.mutationOptions({
      meta: { inlineError: true },
      onSuccess: ({ id }) => router.push(`${member.teamUrl}/sessions/${id}`),
    }),
  );
  return (
    <Dialog
      open
      onOpenChange={onClose}
      title="Retry from here"
      description="Starts a new session with the conversation and the files as they were before this message. This session stays as it is."
    >
      <Form
        onSubmit={(field) =>
          retry.mutate({
            sessionId: member.sessionId,
            messageSeq: message.seq,
            text: field('text'),
            profile: field('profile') || undefined,
            model: field('model') || undefined,
          })
        }
      >
        <Field label="Message">
          <Textarea name="text" defaultValue={message.text} rows={5} required />
        </Field>
        <div className="grid grid-cols-2 gap-3">
          <Field label="Profile">
            <Select name="profile">
              <option value="">The same</option>
              {profiles.map(({ canonicalId, name }) => (
                <option key={canonicalId} value={canonicalId}>
                  {name}
                </option>
              ))}
            </Select>
          </Field>
          <Field label="Model role">
            <Select name="model">
              <option value="">The profile's own</option>
              {roles.map((role) => (
                <option key={role}>{role}</option>
              ))}
            </Select>
          </Field>
        </div>
        <FormError error={retry.error} />
        <DialogFooter>
          <DialogClose />
          <Button type="submit" variant="primary" loading={retry.isPending || retry.isSuccess}>
            Start the new session
          </Button>
        </DialogFooter>
      </Form>
    </Dialog>
  );
}
