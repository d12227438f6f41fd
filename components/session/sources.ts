import type { useTRPCClient } from '@/components/api/trpc';

import type { SessionSource } from './model/source';

type Client = ReturnType<typeof useTRPCClient>;

export function memberSource({ thread }: Client, teamId: string, sessionId: string): SessionSource {
  return {
    followRequest: (afterSeq) => ({ event: 'session.follow', input: { teamId, sessionId, afterSeq } }),
    transcript: (query) => thread.transcript.query({ sessionId, ...query }),
    events: (seqs) => thread.events.query({ sessionId, seqs }),
    timeline: (afterSeq) => thread.timeline.query({ sessionId, afterSeq }),
    artifact: (artifactId) => thread.artifact.query({ sessionId, artifactId }),
  };
}

export function sharedSource({ shared }: Client, token: string): SessionSource {
  return {
    followRequest: (afterSeq) => ({ event: 'shared.follow', input: { token, afterSeq } }),
    transcript: (query) => shared.transcript.query({ token, ...query }),
    events: (seqs) => shared.events.query({ token, seqs }),
    timeline: (afterSeq) => shared.timeline.query({ token, afterSeq }),
    artifact: (id) => shared.artifact.query({ token, id }),
  };
}
