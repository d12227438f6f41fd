import type { Preview, SessionEvent } from '@/server/protocol/events';

/** A reply that is still streaming. */
export interface Draft {
  replyId: string;
  text: string;
  reasoning: string;
  /** Its attempt failed, and the next has yet to say anything. */
  isVoid: boolean;
}

/** A thread's draft after one of its events. */
export function draftAfterEvent(draft: Draft | undefined, event: SessionEvent): Draft | undefined {
  switch (event.type) {
    case 'model.requested':
      return blank(event.replyId);
    case 'model.retrying':
      // The text is kept, because the next attempt's first pieces can overtake this event.
      return draft && { ...draft, isVoid: true };
    case 'model.replied':
    case 'model.abandoned':
      return undefined;
    default:
      return draft;
  }
}

/** For a thread whose model request is under way. A piece of another reply, or after a gap, changes nothing. */
export function draftAfterPreview(
  before: Draft | undefined,
  { replyId, kind, offset, text }: Preview,
): Draft {
  const draft = before ?? blank(replyId);
  if (draft.replyId !== replyId || offset > draft[kind].length) return draft;
  const kept = draft.isVoid && offset === 0 ? blank(replyId) : draft;
  return { ...kept, [kind]: kept[kind].slice(0, offset) + text, isVoid: false };
}

function blank(replyId: string): Draft {
  return { replyId, text: '', reasoning: '', isVoid: false };
}
