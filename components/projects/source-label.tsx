import { Folder, Globe, SquareDashed } from 'lucide-react';
import type { RouterOutputs } from '@/components/api/trpc';

export type Project = RouterOutputs['project']['get'];

const ICONS = { git: Globe, path: Folder, empty: SquareDashed };

export function SourceLabel({ source }: Pick<Project, 'source'>) {
  const Icon = ICONS[source.type];
  const text = source.type === 'git' ? source.url : source.type === 'path' ? source.path : 'Started empty';
  return (
    <span className="flex min-w-0 items-center gap-1.5 text-muted-foreground">
      <Icon className="size-3.5" />
      <span title={text} className="truncate">
        {text}
      </span>
    </span>
  );
}
