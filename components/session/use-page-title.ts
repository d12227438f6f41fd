import { useEffect } from 'react';

/** For a title that only the browser knows, since pages never read the database. */
export function usePageTitle(title: string): void {
  useEffect(() => {
    const before = document.title;
    const ours = `${title} · Deputree`;
    document.title = ours;
    return () => {
      if (document.title.endsWith(ours)) document.title = before;
    };
  }, [title]);
}
