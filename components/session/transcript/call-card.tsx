'use client';

import {
  AppWindow,
  ArrowUpRight,
  Bot,
  CornerLeftUp,
  FilePen,
  FilePlus,
  FileText,
  Folder,
  GitMerge,
  GitPullRequest,
  Globe,
  type LucideIcon,
  MessageCircleQuestion,
  Search,
  Send,
  SquareTerminal,
  Wrench,
} from 'lucide-react';
import { Badge, type Tone } from '@/components/ui/badge';
import { cn } from '@/components/ui/cn';
import { formatDuration } from '@/components/ui/format';
import { Spinner } from '@/components/ui/spinner';
import { StatusIcon } from '@/components/ui/status-icon';
import { callLabel, parseArguments } from '@/server/protocol/call-input';
import type { CallStatus, EventOf } from '@/server/protocol/events';
import { CallInput, CodeBox } from '../call-input';
import { useStoreValue } from '../context';
import { Markdown } from '../markdown';
import type { CallItem } from '../model/items';
import { ThreadLink } from '../thread-link';
import { ChildResult, EndingBadge } from './child-result';
import { Chevron, Folded, useDisclosure } from './disclosure';
import { ShowWhole, Thumbnail } from './whole-text';

const ICONS = new Map<string, LucideIcon>(
  Object.entries({
    Bash: SquareTerminal,
    Read: FileText,
    read_artifact: FileText,
    Write: FilePlus,
    Edit: FilePen,
    Glob: Search,
    Grep: Search,
    ListDirectory: Folder,
    WebFetch: Globe,
    WebSearch: Globe,
    Browser: AppWindow,
    agent: Bot,
    Agent: Bot,
    create_agent: Bot,
    list_agents: Bot,
    send_message: Send,
    send_to_agent: Send,
    ask_user_question: MessageCircleQuestion,
    change_request_read: GitPullRequest,
    change_request_close: GitPullRequest,
    change_request_merge: GitMerge,
  }),
);

const FAULTS: Record<Exclude<CallStatus, 'ok'>, { label: string; tone: Tone }> = {
  error: { label: 'Failed', tone: 'danger' },
  denied: { label: 'Denied', tone: 'warning' },
  interrupted: { label: 'Interrupted', tone: 'neutral' },
  unknown: { label: 'Outcome unknown', tone: 'warning' },
};

type Props = { item: CallItem; threadId: string };

export function CallCard({ item, threadId }: Props) {
  const { call, childId, result } = item;
  const child = useStoreValue(({ tree }) => tree.threads.get(childId ?? ''));
  const finished = result?.type === 'call.finished' ? result : undefined;
  const wantsReading =
    call.name === 'Edit' || finished?.status === 'unknown' || finished?.status === 'denied';
  const { isOpen, toggle } = useDisclosure(call.id, wantsReading);
  if (finished?.reports) return <SentReport id={call.id} json={call.arguments} kind={finished.reports} />;

  const label = callLabel(call.arguments);
  const Icon = ICONS.get(call.name) ?? Wrench;
  return (
    <div className="divide-y overflow-hidden rounded-lg border bg-card">
      <div className="flex items-center">
        <button
          type="button"
          aria-expanded={isOpen}
          onClick={toggle}
          className="flex h-8 min-w-0 flex-1 items-center gap-2 px-2.5 text-left -outline-offset-2 hover:bg-sidebar"
        >
          <Icon className="size-3.5 text-muted-foreground" />
          <span className="max-w-2/3 truncate font-medium">
            {child ? child.description || child.name : call.name}
          </span>
          <span
            title={label}
            className={cn('min-w-0 flex-1 truncate text-muted-foreground', !child && 'font-mono text-xs')}
          >
            {child ? child.description && <span className="max-sm:hidden">{child.name}</span> : label}
          </span>
          {child && result?.type !== 'child.reported' ? (
            <StatusIcon status={child.status} className="size-3.5" />
          ) : (
            <Progress item={item} threadId={threadId} />
          )}
          <Chevron isOpen={isOpen} />
        </button>
        {child && (
          <ThreadLink
            threadId={child.id}
            aria-label={`Open ${child.description || child.name}`}
            className="flex h-8 items-center gap-1 border-l px-2.5 font-medium text-primary text-xs -outline-offset-2 hover:bg-sidebar"
          >
            <span className="max-sm:hidden">Open</span>
            <ArrowUpRight className="size-3.5" />
          </ThreadLink>
        )}
      </div>
      {isOpen && (
        <>
          <div className="empty:hidden">
            <CallInput tool={call.name} json={call.arguments} shownPath={label} />
          </div>
          {item.answered && <Answered event={item.answered} />}
          {finished && !(finished.changedFile && finished.status === 'ok') && (
            <Output event={finished} tool={call.name} />
          )}
        </>
      )}
      {finished?.imageId && <Thumbnail title={`Image from ${call.name}`} imageId={finished.imageId} />}
      {result?.type === 'child.reported' && <ChildResult event={result} />}
    </div>
  );
}

function Progress({ item: { result, isAsking }, threadId }: Props) {
  const isRunning = useStoreValue(({ tree }) => tree.thread(threadId).status === 'running');
  if (isAsking) return <Badge tone="warning">Waiting for an answer</Badge>;
  if (!result)
    return isRunning ? (
      <Spinner label="Running" className="size-3.5 text-primary" />
    ) : (
      <Badge>Not started</Badge>
    );
  if (result.type === 'child.reported') return <EndingBadge ending={result.ending} />;
  const { status, exitCode, durationMs } = result;
  const fault = status === 'ok' ? undefined : FAULTS[status];
  return (
    <>
      {fault && (
        <Badge tone={fault.tone}>{exitCode && status === 'error' ? `Exit ${exitCode}` : fault.label}</Badge>
      )}
      <span className="shrink-0 text-muted-foreground text-xs tabular-nums empty:hidden">
        {[exitCode === 0 && 'exit 0', durationMs !== undefined && formatDuration(durationMs)]
          .filter(Boolean)
          .join(' · ')}
      </span>
    </>
  );
}

function Answered({ event: { answer, actor } }: { event: EventOf<'call.answered'> }) {
  if (answer.kind === 'deny') return null;
  const verb =
    answer.kind === 'reply'
      ? 'answered'
      : `allowed this ${answer.scope === 'once' ? 'once' : 'for the session'}`;
  return (
    <p className="px-3 py-1.5 text-muted-foreground text-xs">
      {actor.name} {verb}.
    </p>
  );
}

function Output({ event: { status, output }, tool }: { event: EventOf<'call.finished'>; tool: string }) {
  if (status === 'unknown') {
    return (
      <p className="bg-warning-soft px-3 py-2">
        The server stopped while this call ran, so it may have taken effect in full, in part or not at all. It
        was not run again, and the agent was told to check.
      </p>
    );
  }
  const { text, artifact } = output;
  return (
    <div className="bg-sidebar">
      <CodeBox>{text}</CodeBox>
      {artifact && (
        <ShowWhole
          title={`Output of ${tool}`}
          artifactId={artifact.id}
          characters={artifact.characters}
          className="mx-3 my-2"
        />
      )}
    </div>
  );
}

function SentReport({ id, json, kind }: { id: string; json: string; kind: string }) {
  const { message, report } = parseArguments(json) ?? {};
  return (
    <div className="space-y-2 rounded-lg border bg-card px-3 py-2.5">
      <p className="flex items-center gap-1.5 text-muted-foreground text-xs">
        <CornerLeftUp className="size-3.5" />
        Sent its {kind} to its parent
      </p>
      <Markdown text={String(message)} />
      {typeof report === 'string' && report && (
        <Folded id={`${id}:report`} label="Report">
          <Markdown text={report} />
        </Folded>
      )}
    </div>
  );
}
