import type { Sender } from '@/server/protocol/events';
import type { LoadedSession } from './loaded-session';

export function queueMessage(
  session: LoadedSession,
  threadId: string,
  message: { from: Sender; text: string; id?: string },
): void {
  session.journal.append(
    threadId,
    { type: 'message.queued', from: message.from, text: message.text },
    message.id,
  );
  // At once, so that the thread counts as active for whatever is checked next.
  startTurnIfDue(session, threadId);
}

export function startTurnIfDue({ tree, journal }: LoadedSession, threadId: string): void {
  const { turn, hold, archived, mailbox } = tree.thread(threadId);
  if (!turn && !hold && !archived && mailbox.length > 0) journal.append(threadId, { type: 'turn.started' });
}

export function deliverMail({ tree, journal }: LoadedSession, threadId: string): void {
  const seqs = tree.thread(threadId).mailbox.map((mail) => mail.seq);
  if (seqs.length > 0) journal.append(threadId, { type: 'mail.delivered', seqs });
}
