'use client';

import { Trash2 } from 'lucide-react';
import { IconButton } from '@/components/ui/button';
import { Textarea } from '@/components/ui/input';
import { describeLine, type LineComment } from '../comments';
import { useDraft } from '../draft';

/** What is typed is part of the review at once, so there is nothing to save. */
export function CommentEditor({ comment }: { comment: LineComment }) {
  const { setComment, removeComment } = useDraft();
  const line = describeLine(comment);
  return (
    <div className="flex items-start gap-1.5 font-sans">
      <Textarea
        aria-label={`Your comment on ${line}`}
        placeholder="What should the agent change here?"
        className="field-sizing-content min-h-14"
        value={comment.text}
        onChange={(event) => setComment(comment, event.target.value)}
        onKeyDown={({ key }) => key === 'Escape' && !comment.text && removeComment(comment)}
      />
      <IconButton label={`Remove the comment on ${line}`} onClick={() => removeComment(comment)}>
        <Trash2 />
      </IconButton>
    </div>
  );
}
