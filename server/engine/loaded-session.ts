import type { SessionTree } from '@/server/protocol/session-tree';
import type { ThreadState } from '@/server/protocol/thread-state';
import type { History } from './history';
import type { Journal } from './journal';
import type { Equipment, Seat, SessionPorts } from './ports';

export interface LoadedSession {
  journal: Journal;
  tree: SessionTree;
  ports: SessionPorts;
}

/** What a step of one thread works with. */
export interface StepContext extends LoadedSession, Omit<Seat, 'thread'> {
  /** The thread as it is at this moment, which any `await` can change. */
  thread(): ThreadState;
  history: History;
  equipment: Equipment;
  /** Aborted when the thread is interrupted or the session is lost. */
  signal: AbortSignal;
}

export async function loadSeat({ loadCrew }: SessionPorts, thread: ThreadState): Promise<Seat> {
  const crew = await loadCrew(thread.crew);
  const member = crew.members[thread.memberKey];
  if (!member) throw new Error(`Crew ${thread.crew} has no member ${thread.memberKey}.`);
  return { thread, crew, member };
}
