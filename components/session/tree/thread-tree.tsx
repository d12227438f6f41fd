'use client';

import { useVirtualizer } from '@tanstack/react-virtual';
import { ArrowDown, ArrowUp, Search } from 'lucide-react';
import {
  type KeyboardEvent,
  useCallback,
  useEffect,
  useEffectEvent,
  useId,
  useMemo,
  useRef,
  useState,
} from 'react';
import { useCommands } from '@/components/shell/commands';
import { Button } from '@/components/ui/button';
import { formatCount } from '@/components/ui/format';
import { useStoreValue, useViewer } from '../context';
import { flattenTree, moveByKey } from '../model/tree-rows';
import { rowHeight, TreeItem } from './tree-item';

const FILTERS = ['waiting', 'held', 'running'] as const;

export function ThreadTree({ selectedId }: { selectedId: string }) {
  const { select } = useViewer();
  const threads = useStoreValue((store) => store.threads);
  const [search, setSearch] = useState('');
  const [folded, setFolded] = useState<ReadonlySet<string>>(new Set());
  const rows = useMemo(() => flattenTree(threads, folded, search), [threads, folded, search]);
  const selected = rows.findIndex((row) => row.thread.id === selectedId);
  const idPrefix = useId();
  const searchBox = useRef<HTMLInputElement>(null);
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (rows[index] ? rowHeight(rows[index]) : 0),
    getItemKey: useCallback((index: number) => rows[index]?.thread.id ?? index, [rows]),
    overscan: 6,
    paddingStart: 6,
    paddingEnd: 6,
  });

  const reveal = useEffectEvent((id: string) => {
    const index = rows.findIndex((row) => row.thread.id === id);
    if (index !== -1) list.scrollToIndex(index);
  });
  useEffect(() => reveal(selectedId), [selectedId]);

  const toggle = useCallback((id: string) => {
    setFolded(
      (before) => new Set(before.has(id) ? [...before].filter((other) => other !== id) : [...before, id]),
    );
  }, []);

  function press(key: string): boolean {
    const move = moveByKey(rows, selected, key);
    if (move && 'select' in move) select(move.select);
    else if (move) toggle(move.toggle);
    return move !== undefined;
  }

  function onSearchKey(event: KeyboardEvent) {
    if (event.key === 'Escape') setSearch('');
    if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
    event.preventDefault();
    scroller.current?.focus();
    const first = rows.find((row) => row.childCount === 0);
    if (first && search) select(first.thread.id);
  }

  useCommands([
    { group: 'Threads', label: 'Next thread', icon: ArrowDown, shortcut: 'j', run: () => press('ArrowDown') },
    { group: 'Threads', label: 'Previous thread', icon: ArrowUp, shortcut: 'k', run: () => press('ArrowUp') },
    {
      group: 'Threads',
      label: 'Search threads',
      icon: Search,
      shortcut: '/',
      run: () => searchBox.current?.focus(),
    },
  ]);

  const shown = list.getVirtualItems();
  return (
    <div className="flex h-full flex-col bg-sidebar">
      <label className="flex h-10 shrink-0 items-center gap-2 border-b px-3 text-muted-foreground -outline-offset-2 outline-primary has-focus-visible:outline-2">
        <Search className="size-3.5" />
        <input
          ref={searchBox}
          aria-label="Search threads"
          placeholder="Search threads"
          value={search}
          onChange={(event) => setSearch(event.target.value)}
          onKeyDown={onSearchKey}
          className="min-w-0 flex-1 pointer-coarse:text-lg text-foreground outline-none placeholder:text-muted-foreground"
        />
      </label>
      {rows.length === 0 && <p className="p-6 text-center text-muted-foreground">No thread matches.</p>}
      <div
        ref={scroller}
        role="tree"
        aria-label="Threads"
        aria-activedescendant={
          shown.some(({ index }) => index === selected) ? idPrefix + selectedId : undefined
        }
        tabIndex={0}
        onKeyDown={(event) => press(event.key) && event.preventDefault()}
        className="group/tree min-h-0 flex-1 overflow-y-auto outline-none"
      >
        <div className="relative" style={{ height: list.getTotalSize() }}>
          {shown.map(({ key, index, start }) => {
            const row = rows[index];
            return (
              row && (
                <TreeItem
                  key={key}
                  id={idPrefix + key}
                  top={start}
                  isSelected={index === selected}
                  onToggle={toggle}
                  {...row}
                />
              )
            );
          })}
        </div>
      </div>
      <div className="flex h-8 shrink-0 items-center gap-1 overflow-hidden whitespace-nowrap border-t px-3 text-muted-foreground text-xs tabular-nums">
        <span className="mr-auto">{formatCount(threads.length, 'thread')}</span>
        {FILTERS.map((status) => {
          const count = threads.filter((thread) => thread.status === status).length;
          const isOn = search === status;
          return (
            (count > 0 || isOn) && (
              <Button
                key={status}
                size="sm"
                variant="ghost"
                aria-pressed={isOn}
                className="h-6 px-1.5 font-normal"
                onClick={() => setSearch(isOn ? '' : status)}
              >
                {count} {status}
              </Button>
            )
          );
        })}
      </div>
    </div>
  );
}
