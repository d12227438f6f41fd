import { ChevronRight, CircleCheck, CircleX, TriangleAlert } from 'lucide-react';
import { ScrollArea } from '@/components/files/code/near-viewport';
import { Spinner } from '@/components/ui/spinner';
import type { CheckResult } from '@/server/protocol/change-request';

const STATUSES = {
  running: { title: 'The check is running', icon: <Spinner className="text-muted-foreground" /> },
  passed: { title: 'The check passed', icon: <CircleCheck className="text-success" /> },
  failed: { title: 'The check failed', icon: <CircleX className="text-danger" /> },
  could_not_run: { title: 'The check could not run', icon: <TriangleAlert className="text-warning" /> },
};

export function CheckOutput({
  check: { status, output },
  command,
}: {
  check: CheckResult;
  command?: string;
}) {
  const { title, icon } = STATUSES[status];
  return (
    <details open={status === 'failed' || status === 'could_not_run'} className="group rounded-lg border">
      <summary className="flex h-10 list-none items-center gap-2.5 rounded-lg px-3">
        {icon}
        <span className="shrink-0 font-medium">{title}</span>
        <code className="min-w-0 flex-1 truncate font-mono text-muted-foreground text-xs">{command}</code>
        <ChevronRight className="text-muted-foreground group-open:rotate-90" />
      </summary>
      {/* Reversed, so that it opens at the end, where a command says how it went. */}
      <ScrollArea
        aria-label="Output of the check"
        className="flex max-h-64 flex-col-reverse rounded-b-[7px] border-t bg-sidebar"
      >
        <pre className="wrap-anywhere whitespace-pre-wrap px-3 py-2 font-mono text-xs leading-5">
          {output || (status === 'running' ? 'Its output shows when it ends.' : 'It printed nothing.')}
        </pre>
      </ScrollArea>
    </details>
  );
}
