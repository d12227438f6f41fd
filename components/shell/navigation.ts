import { Bot, ChartColumn, FolderGit2, Inbox, ListTree, Settings, SquarePen } from 'lucide-react';

export const NEW_SESSION = { label: 'New session', path: '/sessions/new', icon: SquarePen, shortcut: 'c' };

export const DESTINATIONS = [
  { label: 'Sessions', path: '', icon: ListTree, shortcut: 'g s' },
  { label: 'Inbox', path: '/inbox', icon: Inbox, shortcut: 'g i' },
  { label: 'Projects', path: '/projects', icon: FolderGit2, shortcut: 'g p' },
  { label: 'Profiles', path: '/profiles', icon: Bot, shortcut: 'g a' },
  { label: 'Spend', path: '/spend', icon: ChartColumn, shortcut: 'g u' },
  { label: 'Settings', path: '/settings', icon: Settings, shortcut: 'g ,' },
];

/** The destination that a page belongs under. `path` is relative to the team. */
export function destinationOf(path: string) {
  if (path === NEW_SESSION.path) return NEW_SESSION;
  const section = path.split('/').slice(0, 2).join('/');
  return DESTINATIONS.find((destination) => destination.path === (section === '/sessions' ? '' : section));
}

export function teamHref(teamId: string, path = ''): string {
  return `/t/${teamId}${path}`;
}
