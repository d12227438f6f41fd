import { type QueryFilters, useQueryClient } from '@tanstack/react-query';
import { useEffect, useEffectEvent, useRef } from 'react';
import { useTeamChanges } from '@/components/live/use-team-changes';

const REST_MS = 500;

interface Options {
  /** While it says so, changes wait. */
  isHeld?(): boolean;
  /** For what changes with no notice, such as the tokens of a turn under way. */
  everyMs?: number;
}

/** Reloads queries when the team's sessions change: one reload at a time, and always one after the last change. */
export function useLiveRefresh(filters: QueryFilters, { isHeld, everyMs }: Options = {}): void {
  const queryClient = useQueryClient();
  const state = useRef({ isDue: false, isBusy: false }).current;

  const refresh = useEffectEvent(async () => {
    state.isDue = true;
    if (state.isBusy) return;
    state.isBusy = true;
    while (state.isDue) {
      // A load under way, such as the first, may have read from before the change, and cannot be restarted.
      if (!isHeld?.() && queryClient.isFetching(filters) === 0) {
        state.isDue = false;
        await queryClient.invalidateQueries(filters);
      }
      await new Promise((resolve) => setTimeout(resolve, REST_MS));
    }
    state.isBusy = false;
  });

  useTeamChanges(() => void refresh());
  useEffect(() => {
    if (!everyMs) return;
    const timer = setInterval(() => document.hidden || void refresh(), everyMs);
    return () => clearInterval(timer);
  }, [everyMs]);
}
