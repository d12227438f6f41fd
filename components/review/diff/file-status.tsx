import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from 'lucide-react';
import type { RouterOutputs } from '@/components/api/trpc';

export type ChangedFile = RouterOutputs['changeRequest']['files']['files'][number];

export const FILE_STATUS = {
  added: { icon: SquarePlus, colour: 'text-success' },
  modified: { icon: SquareDot, colour: 'text-warning' },
  deleted: { icon: SquareMinus, colour: 'text-danger' },
  renamed: { icon: SquareArrowRight, colour: 'text-primary' },
};

export function LineCounts({ additions, deletions }: { additions: number; deletions: number }) {
  return (
    <span className="flex shrink-0 gap-1.5 font-mono text-xs tabular-nums">
      {additions > 0 && <span className="text-success">+{additions.toLocaleString('en')}</span>}
      {deletions > 0 && <span className="text-danger">−{deletions.toLocaleString('en')}</span>}
    </span>
  );
}
