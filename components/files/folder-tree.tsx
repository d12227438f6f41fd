'use client';

import { useQuery } from '@tanstack/react-query';
import { File, FileSymlink, Package } from 'lucide-react';
import { useState } from 'react';
import { errorMessage, type RouterOutputs, useTRPC } from '@/components/api/trpc';
import { cn } from '@/components/ui/cn';
import { formatCount } from '@/components/ui/format';
import { indentBy, TREE_ROW, TreeLabel } from './tree-label';

const ICONS = { file: File, link: FileSymlink, submodule: Package };

type Entry = RouterOutputs['project']['workspace']['folder']['entries'][number];

interface Props {
  workspace: { sessionId: string; threadId: string };
  path: string;
  depth: number;
  selected: string | null;
  onSelect(path: string): void;
}

/** A folder's entries. Those of a folder inside it are read when it is opened. */
export function FolderTree(props: Props) {
  const { workspace, path, depth } = props;
  const { data, error } = useQuery(useTRPC().project.workspace.folder.queryOptions({ ...workspace, path }));
  const note = (text: string) => (
    <p style={indentBy(depth)} className="wrap-anywhere py-1 pr-2 text-muted-foreground text-xs">
      {text}
    </p>
  );
  if (!data) return note(error ? errorMessage(error) : 'Loading…');
  return (
    <>
      <ul>
        {data.entries.map((entry) => (
          <TreeEntry
            key={entry.name}
            {...props}
            entry={entry}
            path={path ? `${path}/${entry.name}` : entry.name}
          />
        ))}
      </ul>
      {data.entries.length === 0 && note('Empty')}
      {data.unlisted > 0 &&
        note(`And ${formatCount(data.unlisted, 'more entry', 'more entries')}, too many to list.`)}
    </>
  );
}

function TreeEntry({ entry: { name, kind }, ...props }: Props & { entry: Entry }) {
  const { path, depth, selected, onSelect } = props;
  const [isOpen, setIsOpen] = useState(selected?.startsWith(`${path}/`) ?? false);
  const row = {
    type: 'button',
    className: cn(TREE_ROW, 'disabled:bg-transparent'),
    style: indentBy(depth),
  } as const;
  if (kind !== 'folder') {
    return (
      <li>
        <button
          {...row}
          aria-current={selected === path}
          disabled={kind === 'submodule'}
          onClick={() => onSelect(path)}
        >
          <TreeLabel name={name} icon={ICONS[kind]} />
          {kind !== 'file' && <span className="text-muted-foreground text-xs">{kind}</span>}
        </button>
      </li>
    );
  }
  return (
    <li>
      <button {...row} aria-expanded={isOpen} onClick={() => setIsOpen(!isOpen)}>
        <TreeLabel name={name} />
      </button>
      {isOpen && <FolderTree {...props} depth={depth + 1} />}
    </li>
  );
}
