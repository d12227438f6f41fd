import type { ModelCall } from '@/server/protocol/conversation';
import { isJsonObject } from '../wire';
import type { CallFragment, Json } from './chunk';

export interface StreamedCall extends ModelCall {
  index: number | undefined;
  extraContent?: Json;
  /** It began by repeating the call before it, and is only an echo of that unless arguments follow. */
  echo: boolean;
}

/**
 * Adds a fragment to its call, or starts a call. Servers give every call index 0, or no index, and ids that
 * are empty or all alike, so no one field can tell calls apart.
 */
export function addFragment(calls: StreamedCall[], fragment: CallFragment): void {
  const index = fragment.index ?? undefined;
  const id = String(fragment.id ?? '');
  const name = String(fragment.function?.name ?? '');
  const given = fragment.function?.arguments ?? '';
  const text = typeof given === 'string' ? given : JSON.stringify(given);

  const atIndex = (call: StreamedCall) => index === undefined || call.index === index;
  let call = calls.findLast((known) => atIndex(known) && (!id || !known.id || known.id === id));
  // A call has a name, so arguments that come without one continue a call, whatever id they bear.
  if (!call && !name && text) call = calls.findLast(atIndex);

  if (!call || startsAnother(call, name, text)) {
    call = { index, id, name, arguments: '', echo: call?.name === name };
    calls.push(call);
  }
  call.id ||= id;
  call.name ||= name;
  call.arguments += text;
  call.extraContent ??= fragment.extra_content;
}

export function finishCalls(calls: StreamedCall[]): StreamedCall[] {
  return calls
    .filter((call) => call.arguments.trim() || (call.name && !call.echo))
    .map((call) => (call.arguments.trim() ? call : { ...call, arguments: '{}' }));
}

/** Some servers repeat the name in every fragment, so the same name starts a call only after a whole one. */
function startsAnother(call: StreamedCall, name: string, text: string): boolean {
  if (!name || !call.name) return false;
  return name !== call.name || (/^\s*(\{|$)/.test(text) && isJsonObject(call.arguments));
}
