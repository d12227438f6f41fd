'use client';

import { useVirtualizer } from '@tanstack/react-virtual';
import { Check } from 'lucide-react';
import { useEffect, useMemo, useRef, useState } from 'react';
import { indentBy, TREE_ROW, TreeLabel } from '@/components/files/tree-label';
import { cn } from '@/components/ui/cn';
import { Input } from '@/components/ui/input';
import { FILE_STATUS, LineCounts } from './file-status';
import { treeRows } from './tree-rows';
import type { Reading } from './use-reading';

const ROW_PIXELS = 28;
const FILES_WORTH_FILTERING = 10;

export function ChangedFiles({ reading, onSelect }: { reading: Reading; onSelect(path: string): void }) {
  const { files, current, isViewed } = reading;
  const scroller = useRef<HTMLElement>(null);
  const [filter, setFilter] = useState('');
  const [closed, setClosed] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(
    () =>
      treeRows(
        files.filter(({ path }) => path.toLowerCase().includes(filter.toLowerCase())),
        closed,
      ),
    [files, filter, closed],
  );
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PIXELS,
    overscan: 8,
  });
  const currentIndex = rows.findIndex(({ path }) => path === current);
  useEffect(() => {
    if (currentIndex >= 0) list.scrollToIndex(currentIndex);
  }, [current, filter]);

  function toggle(folder: string) {
    const next = new Set(closed);
    if (!next.delete(folder)) next.add(folder);
    setClosed(next);
  }

  return (
    <>
      {(files.length >= FILES_WORTH_FILTERING || filter) && (
        <div className="px-2 pb-1.5">
          <Input
            type="search"
            aria-label="Filter the files"
            placeholder="Filter"
            className="h-7"
            value={filter}
            onChange={(event) => setFilter(event.target.value)}
          />
        </div>
      )}
      <nav ref={scroller} aria-label="Changed files" className="min-h-0 flex-1 overflow-y-auto px-1.5 pb-1.5">
        {filter && rows.length === 0 && <p className="px-1.5 py-1 text-muted-foreground">No file matches.</p>}
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {list.getVirtualItems().map(({ index, start }) => {
            const row = rows[index];
            if (!row) return null;
            const button = {
              type: 'button',
              className: cn(TREE_ROW, 'absolute'),
              style: { top: start, ...indentBy(row.depth) },
            } as const;
            if (row.kind === 'folder') {
              return (
                <button
                  key={row.path}
                  {...button}
                  aria-expanded={row.isOpen}
                  onClick={() => toggle(row.path)}
                >
                  <TreeLabel name={row.name} />
                </button>
              );
            }
            const { icon, colour } = FILE_STATUS[row.file.status];
            return (
              <button
                key={row.path}
                {...button}
                aria-current={row.path === current}
                onClick={() => onSelect(row.path)}
              >
                <TreeLabel name={row.name} icon={icon} iconClassName={colour} />
                <span className="sr-only">{row.file.status}</span>
                {isViewed(row.file) ? (
                  <Check role="img" aria-label="viewed" className="size-3.5 text-success" />
                ) : (
                  <LineCounts {...row.file} />
                )}
              </button>
            );
          })}
        </div>
      </nav>
    </>
  );
}
