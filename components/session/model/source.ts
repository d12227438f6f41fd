import type { FollowRequest } from '@/components/live/connection';
import type { SessionEvent } from '@/server/protocol/events';

/** Both bounds are exclusive. */
export interface PageQuery {
  threadId: string;
  afterSeq?: number;
  beforeSeq: number;
  order: 'asc' | 'desc';
  limit: number;
}

/** When and how an event went, without its texts. */
export interface Outline extends Pick<SessionEvent, 'seq' | 'threadId' | 'at' | 'type'> {
  status?: string;
  exitCode?: number;
  durationMs?: number;
}

/** Where one session is read from: a member's routes, or those of a shared link. */
export interface SessionSource {
  followRequest(afterSeq: number): FollowRequest;
  transcript(query: PageQuery): Promise<SessionEvent[]>;
  events(seqs: number[]): Promise<SessionEvent[]>;
  /** An empty page is the end. */
  timeline(afterSeq: number): Promise<Outline[]>;
  artifact(id: string): Promise<string>;
}
