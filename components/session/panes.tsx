'use client';

import { PanelRight } from 'lucide-react';
import { useSyncExternalStore } from 'react';
import { Group, Panel, Separator, useDefaultLayout, usePanelRef } from 'react-resizable-panels';
import { useCommands } from '@/components/shell/commands';
import { cn } from '@/components/ui/cn';
import { TAB } from '@/components/ui/tabs';
import { useStoreValue } from './context';
import { Inspector } from './inspector/inspector';
import { PANES, type Selection, TABS } from './selection';
import { ThreadPane } from './transcript/thread-pane';
import { ThreadTree } from './tree/thread-tree';

const WIDE = '(min-width: 1024px)';
const SEPARATOR =
  'w-px bg-border outline-none transition-colors focus-visible:bg-primary data-[separator=active]:bg-primary data-[separator=hover]:bg-primary/50';

function onWidthChange(notify: () => void): () => void {
  const query = matchMedia(WIDE);
  query.addEventListener('change', notify);
  return () => query.removeEventListener('change', notify);
}

interface Props {
  threadId: string;
  selection: Selection;
}

/** Tree, transcript and inspector: side by side where they fit, and one at a time where they don't. */
export function Panes({ selection }: { selection: Selection }) {
  const threadId = useStoreValue(
    ({ tree }) => (tree.threads.get(selection.threadId ?? '') ?? tree.coordinator).id,
  );
  const isWide = useSyncExternalStore(onWidthChange, () => matchMedia(WIDE).matches);
  return isWide ? (
    <SideBySide threadId={threadId} selection={selection} />
  ) : (
    <OneAtATime threadId={threadId} selection={selection} />
  );
}

function SideBySide({ threadId, selection }: Props) {
  const layout = useDefaultLayout({ id: 'session-panes', storage: localStorage });
  const inspector = usePanelRef();
  useCommands([
    {
      group: 'Inspector',
      label: 'Show or hide the inspector',
      icon: PanelRight,
      shortcut: ']',
      run: () =>
        inspector.current?.isCollapsed() ? inspector.current.expand() : inspector.current?.collapse(),
    },
    ...TABS.map((tab, index) => ({
      group: 'Inspector',
      label: `Show the ${tab}`,
      shortcut: String(index + 1),
      run() {
        inspector.current?.expand();
        selection.setTab(tab);
      },
    })),
  ]);
  return (
    <Group
      className="min-h-0 flex-1"
      defaultLayout={layout.defaultLayout}
      onLayoutChanged={layout.onLayoutChanged}
    >
      <Panel id="threads" defaultSize={290} minSize={180} maxSize="45%" collapsible>
        <ThreadTree selectedId={threadId} />
      </Panel>
      <Separator aria-label="Resize the threads" className={SEPARATOR} />
      <Panel id="transcript" minSize={320}>
        <ThreadPane threadId={threadId} target={selection.target} />
      </Panel>
      <Separator aria-label="Resize the inspector" className={SEPARATOR} />
      <Panel id="inspector" panelRef={inspector} defaultSize={310} minSize={280} collapsible>
        <Inspector threadId={threadId} selection={selection} />
      </Panel>
    </Group>
  );
}

function OneAtATime({ threadId, selection }: Props) {
  const { pane, setPane, target } = selection;
  return (
    <>
      <nav aria-label="Panes" className="flex shrink-0 border-b">
        {PANES.map((name) => (
          <button
            key={name}
            type="button"
            aria-current={name === pane ? 'page' : undefined}
            onClick={() => setPane(name)}
            className={cn(TAB, 'flex-1 justify-center capitalize')}
          >
            {name}
          </button>
        ))}
      </nav>
      <div className="relative min-h-0 flex-1">
        {/* It stays mounted and laid out, so it keeps its place and loads what the inspector shows. */}
        <div
          inert={pane !== 'transcript'}
          className={cn('absolute inset-0', pane !== 'transcript' && 'invisible')}
        >
          <ThreadPane threadId={threadId} target={target} />
        </div>
        {pane === 'threads' && <ThreadTree selectedId={threadId} />}
        {pane === 'inspector' && <Inspector threadId={threadId} selection={selection} />}
      </div>
    </>
  );
}
