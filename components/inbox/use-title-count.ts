import { useEffect } from 'react';

// The no-break space tells the count from a title that happens to start with a number in brackets.
const PREFIX = /^\(\d+\+?\)\u00a0/;

/** The sidebar and the drawer can both be mounted. Going by one entry, they never undo each other's work. */
const counts: string[] = [];

function apply(): void {
  const title = document.title.replace(PREFIX, '');
  const wanted = counts.length > 0 ? `(${counts.at(-1)})\u00a0${title}` : title;
  if (title && document.title !== wanted) document.title = wanted;
}

/** Keeps a count in front of the tab's title, whichever page sets that. */
export function useTitleCount(count: string | undefined): void {
  useEffect(() => {
    if (!count) return;
    const observer = new MutationObserver(apply);
    // Next may put the title outside the head.
    for (const node of document.querySelectorAll('head, title')) {
      observer.observe(node, { subtree: true, childList: true, characterData: true });
    }
    counts.push(count);
    apply();
    return () => {
      observer.disconnect();
      counts.splice(counts.indexOf(count), 1);
      apply();
    };
  }, [count]);
}
