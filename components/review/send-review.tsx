'use client';

import { useMutation } from '@tanstack/react-query';
import { MessageSquareText } from 'lucide-react';
import { useState } from 'react';
import { toast } from 'sonner';
import { useTRPC } from '@/components/api/trpc';
import { visibleText } from '@/components/files/code/visible-text';
import { useStoreValue } from '@/components/session/context';
import { Button } from '@/components/ui/button';
import { Dialog, DialogSubmit } from '@/components/ui/dialog';
import { Field } from '@/components/ui/field';
import { Form, FormError } from '@/components/ui/form';
import { Textarea } from '@/components/ui/input';
import { anchorKey, describeLine, reviewMessage, writtenComments } from './comments';
import { CommentEditor } from './diff/comment-editor';
import { useDraft } from './draft';
import { useSessionFrame } from './session-frame';

interface Props {
  threadId: string;
  head: string;
}

export function SendReview(props: Props) {
  const [isOpen, setIsOpen] = useState(false);
  const name = useStoreValue(({ tree }) => tree.thread(props.threadId).name);
  const count = writtenComments(useDraft().comments).length;
  const trigger = (
    <Button variant={count > 0 ? 'primary' : 'secondary'}>
      <MessageSquareText />
      <span className="max-sm:sr-only">Request changes</span>
      {count > 0 && <span className="tabular-nums">{count}</span>}
    </Button>
  );
  return (
    <Dialog
      open={isOpen}
      onOpenChange={setIsOpen}
      trigger={trigger}
      title="Request changes"
      description={`Your comments go to ${name} as one message, and it revises its work.`}
    >
      <ReviewForm {...props} onSent={() => setIsOpen(false)} />
    </Dialog>
  );
}

function ReviewForm({ threadId, head, onSent }: Props & { onSent(): void }) {
  const { session } = useSessionFrame();
  const { note, comments, byAnchor, setNote, clear } = useDraft();
  // Fixed while the dialog is open, so that a comment stays in place while it is rewritten.
  const [listed] = useState(() => writtenComments(comments).map(anchorKey));
  const send = useMutation(
    useTRPC().mailbox.send.mutationOptions({
      meta: { inlineError: true },
      onSuccess() {
        clear();
        onSent();
        toast.success('Review sent');
      },
    }),
  );
  const hasComments = writtenComments(comments).length > 0;
  return (
    <Form
      onSubmit={() =>
        send.mutate({ sessionId: session.id, threadId, text: reviewMessage(head, note, comments) })
      }
    >
      <Field
        label="Overall comment"
        hint={hasComments ? 'Optional.' : 'To comment on a line, click its number in the diff.'}
      >
        <Textarea required={!hasComments} value={note} onChange={(event) => setNote(event.target.value)} />
      </Field>
      {listed
        .flatMap((key) => byAnchor.get(key) ?? [])
        .map((comment) => (
          <div key={anchorKey(comment)} className="space-y-1.5">
            <p className="wrap-anywhere text-muted-foreground text-xs">
              <span className="font-medium text-foreground">{visibleText(comment.path)}</span>,{' '}
              {describeLine(comment)}
            </p>
            {comment.code && (
              <code className="block truncate rounded bg-muted px-2 py-1 font-mono text-xs">
                {visibleText(comment.code)}
              </code>
            )}
            <CommentEditor comment={comment} />
          </div>
        ))}
      <FormError error={send.error} />
      <DialogSubmit loading={send.isPending}>Send review</DialogSubmit>
    </Form>
  );
}
