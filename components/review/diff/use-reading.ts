import { ArrowDown, ArrowUp, Check } from 'lucide-react';
import { useCallback, useMemo, useRef, useState } from 'react';
import { useTeam } from '@/components/api/use-team';
import { useCommands } from '@/components/shell/commands';
import { useStored } from '../use-stored';
import type { ChangedFile } from './file-status';

/** How far below the scrolling area's top the toolbar and a file's sticking header end. */
const READING_LINE_PIXELS = 60;

/** A file that is revised is no longer the one that was viewed. */
const markOf = ({ version, path }: ChangedFile) => `${version} ${path}`;

/** Where a person is in a request's files, and which of them they have viewed or folded. */
export function useReading(requestId: string, files: ChangedFile[]) {
  /** Holds one element for each file, in order. */
  const list = useRef<HTMLDivElement>(null);
  const [{ marks }, store] = useStored(`viewed:${useTeam().user.id}:${requestId}`, { marks: [] as string[] });
  const viewed = useMemo(() => new Set(marks), [marks]);
  const [opened, setOpened] = useState<ReadonlyMap<string, boolean>>(new Map());
  const [chosen, setChosen] = useState<string>();
  const index = Math.max(
    0,
    files.findIndex(({ path }) => path === chosen),
  );
  const file = files[index];
  const isViewed = (each: ChangedFile) => viewed.has(markOf(each));
  const isJumping = useRef(false);

  const setOpen = useCallback(
    (each: ChangedFile, isOpen: boolean) => {
      // Folding a file from its sticking header would otherwise leave the reader far past the next one.
      const card = list.current?.children[files.indexOf(each)];
      if (card && card.getBoundingClientRect().top < readingLine(card)) card.scrollIntoView();
      setOpened((before) => new Map(before).set(markOf(each), isOpen));
    },
    [files],
  );
  const setViewed = useCallback(
    (each: ChangedFile, isNowViewed: boolean) => {
      const mark = markOf(each);
      store((before) => ({
        marks: isNowViewed ? [...before.marks, mark] : before.marks.filter((other) => other !== mark),
      }));
      setOpen(each, !isNowViewed);
    },
    [store, setOpen],
  );

  function goTo(path: string | undefined) {
    const card = list.current?.children[files.findIndex((each) => each.path === path)];
    if (!card) return;
    card.scrollIntoView();
    setChosen(path);
    // The last files cannot reach the top, so the scroll that follows must not choose another.
    isJumping.current = true;
    requestAnimationFrame(() => {
      isJumping.current = false;
    });
  }

  function onScroll() {
    if (list.current && !isJumping.current) setChosen(files[firstBelow(list.current)]?.path);
  }

  const group = 'Review';
  useCommands([
    { group, label: 'Next file', icon: ArrowDown, shortcut: 'j', run: () => goTo(files[index + 1]?.path) },
    { group, label: 'Previous file', icon: ArrowUp, shortcut: 'k', run: () => goTo(files[index - 1]?.path) },
    {
      group,
      label: 'Mark the file as viewed',
      icon: Check,
      shortcut: 'v',
      run: () => file && setViewed(file, !isViewed(file)),
    },
  ]);

  const isOpen = (each: ChangedFile) => opened.get(markOf(each)) ?? !isViewed(each);
  return { files, list, current: file?.path, isViewed, isOpen, setViewed, setOpen, goTo, onScroll };
}

export type Reading = ReturnType<typeof useReading>;

function readingLine(inside: Element): number {
  return (inside.closest('section')?.getBoundingClientRect().top ?? 0) + READING_LINE_PIXELS;
}

/** The index of the first child that reaches below the reading line. */
function firstBelow(list: Element): number {
  const line = readingLine(list);
  let [low, high] = [0, list.children.length - 1];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((list.children[middle]?.getBoundingClientRect().bottom ?? 0) > line) high = middle;
    else low = middle + 1;
  }
  return low;
}
