'use client';

import { createContext, type ReactNode, use, useMemo } from 'react';
import { useTeam } from '@/components/api/use-team';
import { found } from '@/server/protocol/refusal';
import { type Anchor, anchorKey, type LineComment } from './comments';
import { useStored } from './use-stored';

const UNWRITTEN = { note: '', comments: [] as LineComment[] };

function useDraftState(requestId: string) {
  const [{ note, comments }, set] = useStored(`review:${useTeam().user.id}:${requestId}`, UNWRITTEN);
  return useMemo(() => {
    const others = (anchor: Anchor) => comments.filter((comment) => anchorKey(comment) !== anchorKey(anchor));
    return {
      note,
      comments,
      byAnchor: new Map(comments.map((comment) => [anchorKey(comment), comment])),
      setNote: (text: string) => set({ note: text, comments }),
      setComment: (anchor: Anchor, text: string) =>
        set({ note, comments: [...others(anchor), { ...anchor, text }] }),
      removeComment: (anchor: Anchor) => set({ note, comments: others(anchor) }),
      clear: () => set(UNWRITTEN),
    };
  }, [note, comments, set]);
}

const DraftContext = createContext<ReturnType<typeof useDraftState> | undefined>(undefined);

/** Holds a person's review of one request until they send it. It outlasts a reload. */
export function DraftProvider({ requestId, children }: { requestId: string; children: ReactNode }) {
  return <DraftContext value={useDraftState(requestId)}>{children}</DraftContext>;
}

export function useDraft() {
  return found(use(DraftContext), 'The review');
}
