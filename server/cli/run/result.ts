import type { Client } from '../client';
import { print, tell } from '../terminal';
import type { Crew } from './crew';

export interface Session {
  id: string;
  /** Its page in the app. */
  url: string;
  agent: { name: string };
  usage: object;
}

interface ChangeRequest {
  id: string;
  state: string;
  branch: string;
  target_branch: string;
  /** Null for the session's own request, against the project's branch. */
  target_session_thread_id: string | null;
}

export async function readResult(client: Client, id: string, crew: Crew, denied: string[]) {
  const [session, requests] = await Promise.all([
    client.get<Session>(`/sessions/${id}`),
    client.list<ChangeRequest>(`/sessions/${id}/change_requests`),
  ]);
  return {
    outcome: crew.outcome,
    answer: crew.answer,
    error: crew.outcome === 'completed' ? null : (crew.error ?? null),
    denied_tools: denied,
    change_request: requests.find((request) => !request.target_session_thread_id) ?? null,
    session_id: id,
    url: session.url,
    usage: session.usage,
  };
}

const ENDINGS = {
  completed: '',
  failed: 'The agents failed.',
  budget_reached: 'The budget ran out. Raise it in the app, and the work goes on.',
  interrupted: 'The session was interrupted. A message in the app continues it.',
};

export function showResult(result: Awaited<ReturnType<typeof readResult>>): void {
  const { outcome, answer, error, denied_tools, change_request: request, url } = result;
  tell('');
  if (answer) print(answer);
  const lines = [
    outcome && ENDINGS[outcome],
    error,
    denied_tools.length > 0 && `Denied: ${[...new Set(denied_tools)].join(', ')} (see --approvals)`,
    request &&
      `Change request: ${request.id} (${request.state}), ${request.branch} into ${request.target_branch}`,
    `Session: ${url}`,
  ];
  tell(['', ...lines.filter(Boolean)].join('\n'));
}
