import type { ThreadState } from '@/server/protocol/thread-state';
import { addUsage, NO_USAGE, type Usage } from '@/server/protocol/usage';

export interface TreeRow {
  thread: ThreadState;
  /** Among the siblings that are shown, from 1. */
  position: number;
  siblings: number;
  childCount: number;
  isOpen: boolean;
}

/**
 * The rows of the tree from top to bottom, for threads in the order of their creation. A search keeps its
 * matches and their ancestors, folded or not.
 */
export function flattenTree(threads: ThreadState[], folded: ReadonlySet<string>, search = ''): TreeRow[] {
  const query = search.trim().toLowerCase();
  const byParent = new Map<string | null, ThreadState[]>();
  for (const thread of query ? matchesWithAncestors(threads, query) : threads) {
    const siblings = byParent.get(thread.parentId) ?? [];
    siblings.push(thread);
    byParent.set(thread.parentId, siblings);
  }

  const rowsUnder = (parentId: string | null): TreeRow[] =>
    (byParent.get(parentId) ?? []).flatMap((thread, index, siblings) => {
      const childCount = byParent.get(thread.id)?.length ?? 0;
      const isOpen = childCount > 0 && (query !== '' || !folded.has(thread.id));
      const row = { thread, position: index + 1, siblings: siblings.length, childCount, isOpen };
      return isOpen ? [row, ...rowsUnder(thread.id)] : [row];
    });
  return rowsUnder(null);
}

function matchesWithAncestors(threads: ThreadState[], query: string): ThreadState[] {
  const kept = new Set<string | null>();
  // Children come after their parents, so going backwards meets every child first.
  for (const { id, parentId, name, description, profileId, status, folder } of threads.toReversed()) {
    const words = [id, name, description, profileId, status, folder.worktree?.branch].join('\n');
    if (kept.has(id) || words.toLowerCase().includes(query)) kept.add(id).add(parentId);
  }
  return threads.filter((thread) => kept.has(thread.id));
}

export type TreeMove = { select: string } | { toggle: string };

/** What a key does at a row, as in the ARIA pattern for trees. */
export function moveByKey(rows: TreeRow[], index: number, key: string): TreeMove | undefined {
  const row = rows[index];
  const select = (id: string | null | undefined) => (id ? { select: id } : undefined);
  const selectRow = (at: number) => select(rows[at]?.thread.id);
  switch (key) {
    case 'ArrowDown':
      return selectRow(index + 1);
    case 'ArrowUp':
      return selectRow(index - 1);
    case 'Home':
      return selectRow(0);
    case 'End':
      return selectRow(rows.length - 1);
    case 'ArrowRight':
      if (!row?.childCount) return undefined;
      return row.isOpen ? selectRow(index + 1) : { toggle: row.thread.id };
    case 'ArrowLeft':
      return row?.isOpen ? { toggle: row.thread.id } : select(row?.thread.parentId);
    default:
      return undefined;
  }
}

/** A thread and all its descendants, from threads in the order of their creation. */
export function subtreeOf(threads: ThreadState[], rootId: string): ThreadState[] {
  const ids = new Set<string | null>();
  return threads.filter(({ id, parentId }) => (id === rootId || ids.has(parentId)) && ids.add(id));
}

export function usageOf(threads: ThreadState[]): Usage {
  return threads.reduce((sum, thread) => addUsage(sum, thread.usage), NO_USAGE);
}
