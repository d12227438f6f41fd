export interface WireMessage {
  role: 'system' | 'user' | 'assistant' | 'tool';
  content: string | null;
  tool_calls?: { id: string; function: { name: string; arguments: string } }[];
  tool_call_id?: string;
}

export interface WireRequest {
  model: string;
  messages: WireMessage[];
  tools?: { function: { name: string; description: string; parameters: unknown } }[];
}

/** A chat completion request, with the views of it that scripts decide on. */
export interface ScriptedRequest {
  body: WireRequest;
  system: string;
  /** The first user message. */
  task: string;
  /** How many replies the conversation already holds. */
  round: number;
  /** The tool results and user messages since the last reply. */
  news: string[];
  tools: string[];
}

export interface ScriptedCall {
  name: string;
  /** A string is sent as it is, so that a script can send arguments that aren't JSON. */
  input: string | Record<string, unknown>;
  id?: string;
}

export interface ScriptedMessage {
  text?: string;
  reasoning?: string;
  calls?: ScriptedCall[];
  /** Text streams in this many chunks, by default 20. */
  chunks?: number;
  chunkDelayMs?: number;
  /** `stall` keeps the stream open and silent after the text; `drop` cuts the connection there. */
  finish?: 'length' | 'content_filter' | 'stall' | 'drop';
  promptTokens?: number;
}

export interface ScriptedFailure {
  status: number;
  message: string;
  headers?: Record<string, string>;
}

export type ScriptedReply = string | ScriptedMessage | ScriptedFailure;
export type Script = (request: ScriptedRequest) => ScriptedReply | Promise<ScriptedReply>;

export function viewRequest(body: WireRequest): ScriptedRequest {
  const { messages } = body;
  const lastReply = messages.findLastIndex((message) => message.role === 'assistant');
  const textOf = (role: WireMessage['role']) =>
    messages.find((message) => message.role === role)?.content ?? '';
  return {
    body,
    system: textOf('system'),
    task: textOf('user'),
    round: messages.filter((message) => message.role === 'assistant').length,
    news: messages
      .slice(lastReply + 1)
      .filter((message) => message.role !== 'system')
      .map((message) => message.content ?? ''),
    tools: body.tools?.map((tool) => tool.function.name) ?? [],
  };
}

/** A reply that makes one tool call. */
export function call(name: string, input: ScriptedCall['input'] = {}): { calls: ScriptedCall[] } {
  return { calls: [{ name, input }] };
}
