import { formatTokens } from '@/components/ui/format';
import { Meter } from '@/components/ui/meter';
import type { ThreadState } from '@/server/protocol/thread-state';

/** How full the model's window is. Where the window is unknown, only the size is given. */
export function ContextGauge({ thread, unit }: { thread: ThreadState; unit: string }) {
  const { contextTokens, contextWindow } = thread;
  if (contextTokens === 0) return null;
  return (
    <span
      className="flex items-center gap-1.5 whitespace-nowrap tabular-nums"
      title="The size of this thread's context. It is compacted before it fills the model's window."
    >
      {contextWindow > 0 && (
        <Meter label="Context used" value={contextTokens} max={contextWindow} className="w-10" />
      )}
      {formatTokens(contextTokens)}
      {contextWindow > 0 && ` / ${formatTokens(contextWindow)}`} {unit}
    </span>
  );
}
