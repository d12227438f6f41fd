// What a thread's model and tools did.
import type { BetaManagedAgentsSessionErrorEvent } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import { showExcerpt } from '@/server/engine/notices';
import { parseArguments } from '@/server/protocol/call-input';
import type { ModelFault } from '@/server/protocol/conversation';
import type { Call, EventOf, SessionEvent } from '@/server/protocol/events';
import { NO_USAGE, type Usage } from '@/server/protocol/usage';
import { askUserQuestionTool } from '@/server/tools/ask-user-question';
import { type Dialect, spellTool } from '../dialect';
import { showModelUsage } from '../sessions/usage';
import { derivedId, toolUseId } from './ids';
import { stampOf, textBlocks, type WireEvent } from './wire';

/** How the engine judged a call when it logged the reply. A call that it let through has no verdict. */
export type Verdict = EventOf<'call.asked' | 'call.finished'>;

const ERROR_TYPES = {
  not_configured: 'model_request_failed_error',
  unreachable: 'model_request_failed_error',
  authentication: 'model_request_failed_error',
  stalled: 'model_request_failed_error',
  context_overflow: 'model_request_failed_error',
  rejected: 'model_request_failed_error',
  out_of_credit: 'billing_error',
  rate_limited: 'model_rate_limited_error',
  overloaded: 'model_overloaded_error',
  internal: 'unknown_error',
  limit: 'tool_use_limit_reached_error',
} as const satisfies Record<
  ModelFault | 'internal' | 'limit',
  BetaManagedAgentsSessionErrorEvent['error']['type']
>;

export function showError(
  event: SessionEvent,
  fault: keyof typeof ERROR_TYPES,
  message: string,
  retry: 'retrying' | 'exhausted' = 'exhausted',
): WireEvent {
  const error = { type: ERROR_TYPES[fault], message, retry_status: { type: retry } };
  return { ...stampOf(event), type: 'session.error', error };
}

export function showReply(
  reply: EventOf<'model.replied'>,
  verdicts: Verdict[],
  dialect: Dialect,
): WireEvent[] {
  const { id, processed_at } = stampOf(reply);
  const shown: WireEvent[] = [];
  if (reply.reasoning) shown.push({ id: derivedId(id, 'thinking'), processed_at, type: 'agent.thinking' });
  if (reply.text) shown.push({ id, processed_at, type: 'agent.message', content: textBlocks(reply.text) });
  const verdictOf = new Map(verdicts.map((verdict) => [verdict.callId, verdict]));
  for (const call of reply.calls) {
    const verdict = verdictOf.get(call.id);
    // A question shows once it is asked, so that a client can answer as soon as it sees it.
    if (call.name !== askUserQuestionTool.name || verdict)
      shown.push(showToolUse(reply, call, verdict, dialect));
  }
  shown.push(showRequestEnd(reply, reply.usage));
  return shown;
}

export function showRequestEnd(
  event: EventOf<'model.replied' | 'model.abandoned'>,
  usage?: Usage,
): WireEvent {
  return {
    ...stampOf(event),
    id: derivedId(event.id, 'end'),
    type: 'span.model_request_end',
    model_request_start_id: event.requestId,
    is_error: event.type === 'model.abandoned',
    model_usage: showModelUsage(usage ?? NO_USAGE),
  };
}

function showToolUse(
  event: SessionEvent,
  call: Pick<Call, 'id' | 'name' | 'arguments'>,
  verdict: Verdict | undefined,
  dialect: Dialect,
): WireEvent {
  const use = {
    ...stampOf(event),
    id: toolUseId(call.id),
    type: 'agent.tool_use',
    name: spellTool(call.name, dialect),
    input: parseArguments(call.arguments) ?? {},
  } as const;
  if (verdict?.type === 'call.asked')
    return { ...use, evaluated_permission: 'ask', evaluation: { type: 'always_ask' } };
  if (verdict?.status === 'denied') return { ...use, evaluated_permission: 'deny' };
  return { ...use, evaluated_permission: 'allow', evaluation: { type: 'always_allow' } };
}

export function showAsk(event: EventOf<'call.asked'>, dialect: Dialect): WireEvent {
  const { callId, ask } = event;
  if (ask.kind === 'approval') {
    return showToolUse(event, { id: callId, name: ask.tool, arguments: ask.arguments }, event, dialect);
  }
  return {
    ...stampOf(event),
    id: toolUseId(callId),
    type: 'agent.custom_tool_use',
    name: askUserQuestionTool.name,
    input: { question: ask.question, options: ask.options },
    evaluated_permission: 'allow',
    evaluation: { type: 'always_allow' },
  };
}

export function showResult(event: EventOf<'call.finished'>): WireEvent[] {
  // Only an answer to a question succeeds without running, and it has shown as the client's own result.
  if (event.status === 'ok' && event.durationMs === undefined) return [];
  return [
    {
      ...stampOf(event),
      type: 'agent.tool_result',
      tool_use_id: toolUseId(event.callId),
      content: textBlocks(showExcerpt(event.output)),
      is_error: event.status !== 'ok',
    },
  ];
}
