import type { useTRPCClient } from '@/components/api/trpc';
import type { SessionEvent } from '@/server/protocol/events';
import type { SessionSource } from './model/source';

type Client = ReturnType<typeof useTRPCClient>;

const SCANNED_EVENTS = 500;

export function memberSource({ thread }: Client, teamId: string, sessionId: string): SessionSource {
  return {
    followRequest: (afterSeq) => ({ event: 'session.follow', input: { teamId, sessionId, afterSeq } }),
    transcript: (query) => thread.transcript.query({ sessionId, ...query }),
    events: (seqs) => thread.events.query({ sessionId, seqs }),
    timeline: (afterSeq) => thread.timeline.query({ sessionId, afterSeq }),
    artifact: (artifactId) => thread.artifact.query({ sessionId, artifactId }),
  };
}

/** A link's routes page backwards only. The log is numbered without gaps, so forwards is by number. */
export function sharedSource({ shared }: Client, token: string): SessionSource {
  const events = (seqs: number[]) => shared.events.query({ token, seqs });
  const eventsAfter = (seq: number) =>
    events(Array.from({ length: SCANNED_EVENTS }, (_, index) => seq + 1 + index));
  return {
    followRequest: (afterSeq) => ({ event: 'shared.follow', input: { token, afterSeq } }),
    async transcript({ threadId, afterSeq = 0, beforeSeq, order, limit }) {
      if (order === 'desc')
        return (await shared.transcript.query({ token, threadId, beforeSeq, limit })).reverse();
      const page: SessionEvent[] = [];
      for (let seq = afterSeq; seq < beforeSeq && page.length < limit; seq += SCANNED_EVENTS) {
        page.push(
          ...(await eventsAfter(seq)).filter((event) => event.threadId === threadId && event.seq < beforeSeq),
        );
      }
      return page.slice(0, limit);
    },
    events,
    timeline: eventsAfter,
    artifact: (id) => shared.artifact.query({ token, id }),
  };
}
