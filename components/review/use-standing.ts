import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { useStoreValue } from '@/components/session/context';
import type { ChangeRequest } from '@/server/protocol/change-request';
import { useSessionFrame } from './session-frame';

export type Standing = RouterOutputs['changeRequest']['standing'];

/** It is read again when any of the session's requests changes, or this one's agent ends a turn. */
export function useStanding({ id, threadId }: ChangeRequest): Standing | undefined {
  const { session } = useSessionFrame();
  const { data, refetch } = useQuery(
    useTRPC().changeRequest.standing.queryOptions({ sessionId: session.id, requestId: id }),
  );
  const requests = useStoreValue((store) => store.changeRequests);
  const workedMs = useStoreValue(({ tree }) => tree.thread(threadId).workedMs);
  useEffect(() => void refetch(), [requests, workedMs, refetch]);
  return data;
}
