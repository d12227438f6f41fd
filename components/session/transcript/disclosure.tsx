'use client';

import { ChevronRight } from 'lucide-react';
import { createContext, type ReactNode, use, useState } from 'react';
import { cn } from '@/components/ui/cn';

/** What the reader has opened or closed, which must outlast a row that scrolls out of sight. */
export const Choices = createContext(new Map<string, boolean>());

export function useDisclosure(key: string, byDefault = false) {
  const choices = use(Choices);
  const [choice, setChoice] = useState(choices.get(key));
  const isOpen = choice ?? byDefault;
  function toggle() {
    choices.set(key, !isOpen);
    setChoice(!isOpen);
  }
  return { isOpen, toggle };
}

export function Chevron({ isOpen }: { isOpen: boolean }) {
  return <ChevronRight className={cn('size-3.5 text-muted-foreground', isOpen && 'rotate-90')} />;
}

/** A quiet line that unfolds. */
export function Folded({ id, label, children }: { id: string; label: ReactNode; children: ReactNode }) {
  const { isOpen, toggle } = useDisclosure(id);
  return (
    <div>
      <button
        type="button"
        aria-expanded={isOpen}
        onClick={toggle}
        className="flex h-6 items-center gap-1 rounded text-muted-foreground hover:text-foreground"
      >
        <Chevron isOpen={isOpen} />
        {label}
      </button>
      {isOpen && <div className="mt-1 ml-1.5 border-l pl-3">{children}</div>}
    </div>
  );
}
