'use client';

import { useQuery } from '@tanstack/react-query';
import { Maximize2 } from 'lucide-react';
import { createContext, type ReactNode, use, useState } from 'react';
import { Button } from '@/components/ui/button';
import { Dialog } from '@/components/ui/dialog';
import { formatCount } from '@/components/ui/format';
import { QueryState } from '@/components/ui/states';
import { useViewer } from '../context';
import { TextViewer } from './text-viewer';

type Whole = { title: string; characters: number } & ({ artifactId: string } | { text: string });

const OpenWhole = createContext<(whole: Whole) => void>(() => {});

/** Holds the dialog outside the rows, which are unmounted as soon as new output scrolls them away. */
export function WholeTextProvider({ children }: { children: ReactNode }) {
  const [whole, setWhole] = useState<Whole>();
  return (
    <OpenWhole value={setWhole}>
      {children}
      {whole && (
        <Dialog
          open
          onOpenChange={() => setWhole(undefined)}
          size="xl"
          title={whole.title}
          description={formatCount(whole.characters, 'character')}
        >
          {'text' in whole ? (
            <TextViewer text={whole.text} fileName="message.txt" />
          ) : (
            <Artifact id={whole.artifactId} />
          )}
        </Dialog>
      )}
    </OpenWhole>
  );
}

export function ShowWhole({ className, ...whole }: Whole & { className?: string }) {
  const open = use(OpenWhole);
  return (
    <Button size="sm" className={className} onClick={() => open(whole)}>
      <Maximize2 />
      Show all {formatCount(whole.characters, 'character')}
    </Button>
  );
}

function Artifact({ id }: { id: string }) {
  const { store } = useViewer();
  const query = useQuery({
    queryKey: ['artifact', id],
    queryFn: () => store.source.artifact(id),
    staleTime: Infinity,
    gcTime: 0,
  });
  return <QueryState query={query}>{(text) => <TextViewer text={text} fileName={`${id}.txt`} />}</QueryState>;
}
