import type { ToolCallUpdate, ToolKind } from '@agentclientprotocol/sdk';
import { z } from 'zod';
import type { ToolOutput } from '@/server/protocol/tool';
import { WORKSPACE } from '@/server/sandbox/files/walk';

// Approvals for the session go by name, so an agent must not get to choose its calls' names.
const NAMES: Record<ToolKind, string> = {
  read: 'Read',
  edit: 'Edit',
  delete: 'Delete',
  move: 'Move',
  search: 'Search',
  execute: 'Bash',
  think: 'Think',
  fetch: 'Fetch',
  switch_mode: 'SwitchMode',
  other: 'Tool',
};

const objectSchema = z.record(z.string(), z.unknown());

function inputOf({ rawInput }: ToolCallUpdate): Record<string, unknown> {
  return objectSchema.safeParse(rawInput).data ?? (rawInput ? { input: rawInput } : {});
}

const diffOf = ({ content }: ToolCallUpdate) => content?.find((part) => part.type === 'diff');

/** The file that the call is about: relative to the workspace, if it is in there. */
function pathOf(call: ToolCallUpdate): string | undefined {
  const path = [inputOf(call).file_path, call.locations?.[0]?.path, diffOf(call)?.path].find(
    (each) => typeof each === 'string',
  );
  return path?.startsWith(`${WORKSPACE}/`) ? path.slice(WORKSPACE.length + 1) : path;
}

export function changesFiles({ kind }: ToolCallUpdate): boolean {
  return kind === 'edit' || kind === 'delete' || kind === 'move';
}

export function nameOf(call: ToolCallUpdate): string {
  return call.kind === 'edit' && typeof inputOf(call).content === 'string'
    ? 'Write'
    : NAMES[call.kind ?? 'other'];
}

/** The agent's own arguments, and what it said of the call under the names that tool cards know. */
export function argumentsOf(call: ToolCallUpdate): string {
  const input = inputOf(call);
  const diff = nameOf(call) === 'Edit' ? diffOf(call) : undefined;
  const filePath = changesFiles(call) || call.kind === 'read' ? pathOf(call) : undefined;
  return JSON.stringify({
    description: filePath || input.command ? undefined : call.title,
    ...(diff && { old_string: diff.oldText ?? '', new_string: diff.newText }),
    ...input,
    ...(filePath && { file_path: filePath }),
  });
}

export function outputOf(call: ToolCallUpdate): ToolOutput {
  const { content, rawOutput, status } = call;
  const texts = (content ?? []).flatMap((part) => {
    if (part.type === 'diff') return `Changed ${part.path}`;
    return part.type === 'content' && part.content.type === 'text' ? part.content.text : [];
  });
  const raw = typeof rawOutput === 'string' ? rawOutput : rawOutput ? JSON.stringify(rawOutput) : '';
  const changed = status === 'completed' && changesFiles(call) ? pathOf(call) : undefined;
  return { text: texts.join('\n') || raw, changedFile: changed?.startsWith('/') ? undefined : changed };
}
