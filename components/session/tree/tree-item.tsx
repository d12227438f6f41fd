'use client';

import { ChevronRight, GitBranch } from 'lucide-react';
import { memo } from 'react';
import { cn } from '@/components/ui/cn';
import { formatTokens } from '@/components/ui/format';
import { StatusIcon } from '@/components/ui/status-icon';
import { totalTokens } from '@/server/protocol/usage';
import { useViewer } from '../context';
import { activityOf } from '../model/activity';
import type { TreeRow } from '../model/tree-rows';
import { RequestBadge, useLatestRequest } from '../request-badge';
import { WorkedTime } from '../worked-time';

const INDENT = 12;
const DEEPEST_INDENT = 5;

/** Rows are never measured, so that hundreds of them cost nothing to lay out. */
export function rowHeight({ thread }: TreeRow): number {
  return branchOf(thread) ? 66 : 48;
}

function branchOf({ id, folder }: TreeRow['thread']): string | undefined {
  return (folder.ownerId === id && folder.worktree?.branch) || undefined;
}

/** A row is headed by its task, since siblings often share a name. What needs a person comes first. */
function subtitleOf(thread: TreeRow['thread']): string {
  const { name, description, status, lastOutcome } = thread;
  if (!description) return activityOf(thread);
  if (status === 'idle' && lastOutcome === 'completed') return name;
  return status === 'running' ? `${name} · ${activityOf(thread)}` : `${activityOf(thread)} · ${name}`;
}

interface Props extends TreeRow {
  id: string;
  top: number;
  isSelected: boolean;
  onToggle(threadId: string): void;
}

export const TreeItem = memo(function TreeItem({ id, top, isSelected, onToggle, ...row }: Props) {
  const { thread, childCount, isOpen } = row;
  const { select } = useViewer();
  const request = useLatestRequest(thread.id);
  const branch = branchOf(thread);
  const tokens = totalTokens(thread.usage);
  const indent = Math.min(thread.depth, DEEPEST_INDENT) * INDENT;
  return (
    // biome-ignore lint/a11y/useFocusableInteractive lint/a11y/useKeyWithClickEvents: the tree holds the focus and takes the keys
    <div
      id={id}
      role="treeitem"
      aria-level={thread.depth + 1}
      aria-posinset={row.position}
      aria-setsize={row.siblings}
      aria-expanded={childCount > 0 ? isOpen : undefined}
      aria-selected={isSelected}
      title={[thread.description, thread.name, activityOf(thread)].filter(Boolean).join('\n')}
      onClick={() => select(thread.id)}
      className={cn(
        'absolute inset-x-1.5 flex cursor-pointer select-none gap-1 rounded-md py-1.5 pr-2 -outline-offset-2',
        isSelected ? 'bg-selected outline-primary group-focus-visible/tree:outline-2' : 'hover:bg-muted',
      )}
      style={{ top, height: rowHeight(row), paddingLeft: indent + 2 }}
    >
      <span
        aria-hidden
        className="flex h-5 w-4 shrink-0 items-center justify-center text-muted-foreground hover:text-foreground"
        onClick={(event) => {
          if (childCount === 0) return;
          event.stopPropagation();
          onToggle(thread.id);
        }}
      >
        {childCount > 0 && <ChevronRight className={cn('size-3.5', isOpen && 'rotate-90')} />}
      </span>
      <StatusIcon status={thread.status} className="mt-0.5 mr-0.5" />
      <div className="min-w-0 flex-1 text-muted-foreground text-xs">
        <div className="flex items-baseline gap-2">
          <span className="min-w-0 flex-1 truncate font-medium text-foreground text-sm">
            {thread.description || thread.name}
          </span>
          {childCount > 0 && !isOpen && <span>+{childCount}</span>}
          <span className="shrink-0 tabular-nums">
            <WorkedTime thread={thread} />
          </span>
        </div>
        <div className="flex gap-2">
          <span className={cn('min-w-0 flex-1 truncate', thread.status === 'waiting' && 'text-warning')}>
            {subtitleOf(thread)}
          </span>
          {tokens > 0 && (
            <span className="shrink-0 tabular-nums" title="Tokens">
              {formatTokens(tokens)}
              <span className="sr-only"> tokens</span>
            </span>
          )}
        </div>
        {branch && (
          <div className="flex h-4.5 items-center gap-1">
            <GitBranch className="size-3" />
            <span className="min-w-0 flex-1 truncate font-mono text-2xs">{branch}</span>
            {request && <RequestBadge state={request.state} className="h-4 px-1 text-2xs" />}
          </div>
        )}
      </div>
    </div>
  );
});
