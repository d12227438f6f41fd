import type { Journal } from '@/server/engine/journal';
import type { Oid } from '@/server/git/repository/objects';
import { Refusal } from '@/server/protocol/refusal';
import type { ThreadState } from '@/server/protocol/thread-state';

/** Records the files as they are when a person's message is about to reach the coordinator. */
export async function checkpointUserTurn(
  journal: Journal,
  thread: ThreadState,
  commit: () => Promise<Oid | undefined>,
): Promise<void> {
  if (thread.parentId || !thread.mailbox.some((mail) => mail.from === 'person')) return;
  // A file too large to commit must not keep the message from the agent, which may be told to remove it.
  const saved = await commit().catch((error: unknown) =>
    error instanceof Refusal ? null : Promise.reject(error),
  );
  if (saved !== undefined) journal.append(thread.id, { type: 'turn.checkpoint', commit: saved });
}
