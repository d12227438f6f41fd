'use client';

import { useSyncExternalStore } from 'react';
import { cn } from './cn';

const NAMES: Record<string, string> = { enter: '↵', escape: 'Esc', shift: '⇧', arrowup: '↑', arrowdown: '↓' };
const never = () => () => {};

/** Shows a shortcut, written as commands write it: `?`, `mod+k`, or `g s` for one key after another. */
export function Kbd({ children, className }: { children: string; className?: string }) {
  const mod = useSyncExternalStore(
    never,
    () => (/Mac|iPhone|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl'),
    () => 'Ctrl',
  );
  const name = (key: string) => (key === 'mod' ? mod : (NAMES[key] ?? key));
  return (
    <kbd
      className={cn(
        'inline-flex h-4.5 min-w-4.5 shrink-0 items-center justify-center rounded border bg-muted px-1 font-sans font-medium text-2xs text-muted-foreground',
        className,
      )}
    >
      {children.replace(/ /g, '+then+').split('+').map(name).map(capitalise).join(' ')}
    </kbd>
  );
}

function capitalise(key: string): string {
  return key.length === 1 ? key.toUpperCase() : key;
}
