'use client';

import { Button } from '@/components/ui/button';
import { Callout } from '@/components/ui/callout';
import type { HoldReason } from '@/server/protocol/events';
import type { ThreadState } from '@/server/protocol/thread-state';
import { useThreadActions } from '../use-thread-actions';

const EXPLANATIONS: Record<HoldReason, string> = {
  paused: 'This thread is paused, and takes no further step until it is resumed or sent a message.',
  stopped: 'This thread was stopped, and stays so until it is resumed or sent a message.',
  failed: 'This thread could not finish its turn, and waits until it is resumed or sent a message.',
  budget: 'This thread is paused by a budget, and goes on when that is raised.',
};

export function HoldNotice({ thread }: { thread: ThreadState }) {
  const { resume } = useThreadActions(thread);
  const { hold } = thread;
  if (!hold) return null;
  return (
    <Callout
      className="shrink-0"
      action={
        resume && (
          <Button size="sm" onClick={resume.run}>
            <resume.icon />
            Resume
          </Button>
        )
      }
    >
      {(hold.reason === 'budget' && hold.detail) || EXPLANATIONS[hold.reason]}
    </Callout>
  );
}
