'use client';

import { Pilcrow, WrapText } from 'lucide-react';
import type { ReactNode } from 'react';
import { IconButton } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { SegmentedControl } from '@/components/ui/tabs';
import type { Layout } from './diff-rows';
import { type ChangedFile, LineCounts } from './file-status';

export interface DiffView {
  layout: Layout;
  isWrapped: boolean;
}

const LAYOUTS = [
  { value: 'unified', label: 'Unified' },
  { value: 'split', label: 'Split' },
] as const;

interface Props {
  files: ChangedFile[];
  view: DiffView;
  onViewChange(view: DiffView): void;
  ignoreWhitespace: boolean;
  onIgnoreWhitespaceChange(ignore: boolean): void;
  children: ReactNode;
}

export function Toolbar({
  files,
  view,
  onViewChange,
  ignoreWhitespace,
  onIgnoreWhitespaceChange,
  children,
}: Props) {
  const total = (count: 'additions' | 'deletions') => files.reduce((sum, file) => sum + file[count], 0);
  const isSplit = view.layout === 'split';
  return (
    <div className="sticky top-0 z-20 flex h-11 items-center gap-1.5 bg-background px-3 md:px-5">
      <div className="flex min-w-0 flex-1 items-center gap-2 overflow-hidden whitespace-nowrap">
        <span className="font-medium">{formatCount(files.length, 'file')}</span>
        <span className="max-sm:hidden">
          <LineCounts additions={total('additions')} deletions={total('deletions')} />
        </span>
      </div>
      <IconButton
        label="Ignore white space"
        aria-pressed={ignoreWhitespace}
        onClick={() => onIgnoreWhitespaceChange(!ignoreWhitespace)}
      >
        <Pilcrow />
      </IconButton>
      <IconButton
        label="Wrap long lines"
        disabled={isSplit}
        aria-pressed={view.isWrapped || isSplit}
        onClick={() => onViewChange({ ...view, isWrapped: !view.isWrapped })}
      >
        <WrapText />
      </IconButton>
      <SegmentedControl
        label="Layout"
        options={LAYOUTS}
        value={view.layout}
        onValueChange={(layout) => onViewChange({ ...view, layout })}
      />
      {children}
    </div>
  );
}
