import type { SessionEvent } from '@/server/protocol/events';

export interface EventLine {
  event: SessionEvent;
  detail: string;
  durationMs?: number;
  isFailure: boolean;
}

/** One thread's events as the inspector lists them, each with what it is about and how long it took. */
export function eventLines(events: SessionEvent[]): EventLine[] {
  const tools = new Map<string, string>();
  const requestTimes = new Map<string, number>();
  return events.map((event) => {
    const line = {
      event,
      detail: 'callId' in event ? (tools.get(event.callId ?? '') ?? '') : '',
      isFailure: false,
    };
    switch (event.type) {
      case 'model.requested':
        requestTimes.set(event.id, event.at);
        return line;
      case 'model.replied': {
        for (const call of event.calls) tools.set(call.id, call.name);
        const from = requestTimes.get(event.requestId);
        return { ...line, detail: event.model, durationMs: from === undefined ? undefined : event.at - from };
      }
      case 'call.finished': {
        const fault = event.exitCode ? `exit ${event.exitCode}` : event.status === 'ok' ? '' : event.status;
        return {
          event,
          detail: `${line.detail} ${fault}`.trim(),
          durationMs: event.durationMs,
          isFailure: fault !== '',
        };
      }
      case 'model.retrying':
      case 'turn.failed':
        return { ...line, detail: event.fault, isFailure: true };
      case 'child.reported':
        return { ...line, detail: event.childName, isFailure: event.ending.outcome === 'failed' };
      case 'thread.status':
      case 'session.status':
        return { ...line, detail: event.status };
      default:
        return line;
    }
  });
}
