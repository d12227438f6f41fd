import { DEFAULT_PROFILE } from '@/server/protocol/profile';

interface Delegator {
  canonicalId: string;
  delegates: string[];
}

export interface ChartNode {
  id: string;
  children: ChartNode[];
  /** Its delegates are drawn elsewhere in the same tree. */
  isRepeat: boolean;
}

/** Each profile is opened once, nearest the root, so shared delegates and cycles keep the tree small. */
export function treeOf(profiles: Delegator[], rootId: string): ChartNode {
  const rosters = new Map(profiles.map(({ canonicalId, delegates }) => [canonicalId, delegates]));
  const root: ChartNode = { id: rootId, children: [], isRepeat: false };
  const opened = new Set<string>();
  const queue = [root];
  for (const node of queue) {
    const delegates = rosters.get(node.id) ?? [];
    node.isRepeat = opened.has(node.id) && delegates.length > 0;
    if (node.isRepeat) continue;
    opened.add(node.id);
    node.children = delegates.map((id) => ({ id, children: [], isRepeat: false }));
    queue.push(...node.children);
  }
  return root;
}

export function idsIn({ id, children }: ChartNode): string[] {
  return [id, ...children.flatMap(idsIn)];
}

/** Trees that between them show every roster but the coordinator's, which holds nearly everyone. */
export function forestOf(profiles: Delegator[]): ChartNode[] {
  const delegators = profiles.filter(
    ({ canonicalId, delegates }) => delegates.length > 0 && canonicalId !== DEFAULT_PROFILE,
  );
  const granted = new Set(delegators.flatMap(({ delegates }) => delegates));
  const tops = delegators.filter(({ canonicalId }) => !granted.has(canonicalId));
  const drawn = new Set<string>();
  // A repository's files may form a cycle, which has no top.
  return [...tops, ...delegators].flatMap(({ canonicalId }) => {
    if (drawn.has(canonicalId)) return [];
    const tree = treeOf(delegators, canonicalId);
    for (const id of idsIn(tree)) drawn.add(id);
    return tree;
  });
}
