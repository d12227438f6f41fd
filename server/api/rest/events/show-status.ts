import type { BetaManagedAgentsSessionStatusIdleEvent } from '@anthropic-ai/sdk/resources/beta/sessions/events';
import type { EventOf, StopReason } from '@/server/protocol/events';
import { showUsage } from '../sessions/usage';
import { derivedId, toolUseId } from './ids';
import type { View } from './view';
import { stampOf, type WireEvent } from './wire';

type Stop = Pick<BetaManagedAgentsSessionStatusIdleEvent, 'stop_reason' | 'stop_details'>;

function showStop(reason: StopReason | null): Stop {
  if (reason?.type === 'requires_action') {
    return {
      stop_reason: { type: reason.type, event_ids: reason.callIds.map(toolUseId) },
      stop_details: null,
    };
  }
  const type = reason?.type ?? 'end_turn';
  return {
    stop_reason: { type },
    stop_details: type === 'refusal' ? { type, category: null, explanation: null } : null,
  };
}

export function showSessionStatus(event: EventOf<'session.status'>): WireEvent[] {
  const stamp = stampOf(event);
  if (event.status === 'running') return [{ ...stamp, type: 'session.status_running' }];
  return [
    { ...stamp, id: derivedId(event.id, 'usage'), type: 'session.usage', usage: showUsage(event.usage) },
    { ...stamp, type: 'session.status_idle', ...showStop(event.stopReason) },
  ];
}

export function showThreadStatus(view: View, event: EventOf<'thread.status'>): WireEvent {
  const about = {
    ...stampOf(event),
    session_thread_id: event.threadId,
    agent_name: view.nameOf(event.threadId),
  };
  if (event.status === 'running') return { ...about, type: 'session.thread_status_running' };
  if (event.status === 'archived') return { ...about, type: 'session.thread_status_terminated' };
  return { ...about, type: 'session.thread_status_idle', ...showStop(event.stopReason) };
}

export function showThreadCreated(view: View, event: EventOf<'thread.created'>): WireEvent[] {
  const { parentId, name } = event.identity;
  if (!parentId || !view.showsNewsOf(parentId)) return [];
  const about = { session_thread_id: event.threadId, agent_name: name, workflow_run_id: null };
  return [{ ...stampOf(event), type: 'session.thread_created', ...about }];
}
