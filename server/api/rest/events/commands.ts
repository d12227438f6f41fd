import { z } from 'zod';
import type { Answer, Command } from '@/server/protocol/commands';
import { exceedsBytes, formatBytes, LIMITS } from '@/server/protocol/limits';
import { FieldRefusal } from '../errors';
import { listUpTo, orString, refusingTypes } from '../input';
import { originOf } from './ids';

const MOST_BLOCKS = 1000;

const blockSchema = z.discriminatedUnion(
  'type',
  [z.object({ type: z.literal('text'), text: z.string() })],
  refusingTypes({ image: 'images', document: 'documents', search_result: 'search results' }),
);
const contentSchema = orString(listUpTo(blockSchema, MOST_BLOCKS), (text) => [
  { type: 'text', text },
]).transform((blocks) => blocks.map(({ text }) => text).join('\n\n'));
const optionalId = z.string().max(100).nullish();

export const clientEventSchema = z.discriminatedUnion(
  'type',
  [
    z.object({
      type: z.enum(['user.message', 'system.message']),
      content: contentSchema,
      session_thread_id: optionalId,
    }),
    z.object({ type: z.literal('user.interrupt'), session_thread_id: optionalId }),
    z.object({
      type: z.literal('user.tool_confirmation'),
      tool_use_id: optionalId,
      result: z.enum(['allow', 'deny']).nullish(),
      decision: z.enum(['approve', 'allow', 'deny']).nullish(),
      deny_message: z.string().max(10_000).nullish(),
    }),
    z.object({
      type: z.literal('user.custom_tool_result'),
      custom_tool_use_id: optionalId,
      tool_use_id: optionalId,
      content: contentSchema.nullish(),
      is_error: z.boolean().nullish(),
    }),
  ],
  refusingTypes({ 'user.define_outcome': 'outcomes', 'user.tool_result': 'self-hosted workers' }),
);
type ClientEvent = z.infer<typeof clientEventSchema>;

/** `field` names the list in errors. */
export function toCommands(events: ClientEvent[], field: string): Command[] {
  return events.map((event, index) => toCommand(event, `${field}[${index}]`));
}

function toCommand(event: ClientEvent, path: string): Command {
  switch (event.type) {
    case 'user.message':
    case 'system.message':
      if (!/\S/.test(event.content)) throw new FieldRefusal(`${path}.content`, 'Must not be empty');
      return {
        type: 'message',
        threadId: event.session_thread_id || undefined,
        text: withinLimit(event.content, path),
        asSystem: event.type === 'system.message' || undefined,
      };
    case 'user.interrupt':
      return { type: 'interrupt', threadId: event.session_thread_id || undefined };
    case 'user.tool_confirmation': {
      const result = event.result ?? event.decision;
      if (!result) throw new FieldRefusal(`${path}.result`, 'Must be allow or deny');
      const answer: Answer =
        result === 'deny'
          ? { kind: 'deny', reason: event.deny_message ?? undefined }
          : { kind: 'allow', scope: 'once' };
      return { type: 'answer', callId: callIdOf(event.tool_use_id, `${path}.tool_use_id`), answer };
    }
    case 'user.custom_tool_result': {
      const callId = callIdOf(event.custom_tool_use_id ?? event.tool_use_id, `${path}.custom_tool_use_id`);
      const text = withinLimit(event.content ?? '', path);
      return {
        type: 'answer',
        callId,
        answer: { kind: 'reply', text, isError: event.is_error || undefined },
      };
    }
  }
}

function withinLimit(text: string, path: string): string {
  if (!exceedsBytes(text, LIMITS.messageBytes)) return text;
  const problem = `A message holds at most ${formatBytes(LIMITS.messageBytes)}`;
  throw new FieldRefusal(`${path}.content`, problem, 'too_large');
}

function callIdOf(id: string | null | undefined, field: string): string {
  const origin = originOf(id ?? '');
  if (origin && 'callId' in origin) return origin.callId;
  throw new FieldRefusal(
    field,
    'Must be the id of an agent.tool_use, .custom_tool_use or .mcp_tool_use event',
  );
}
