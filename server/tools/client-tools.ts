import { z } from 'zod';
import type { EngineTool } from '@/server/engine/ports';
import { type CrewMember, toolNameSchema } from '@/server/protocol/profile';

const OWN_TOOLS = new Set([
  ...toolNameSchema.options,
  ...['Agent', 'create_agent', 'send_to_agent', 'agent', 'send_message', 'list_agents', 'send_to_parent'],
  ...['change_request_read', 'change_request_merge', 'change_request_close'],
  ...['ask_user_question', 'read_artifact'],
]);

/** Whether a thread may be given a tool of this name by us or by an MCP server. */
export function isReservedToolName(name: string): boolean {
  return OWN_TOOLS.has(name) || name.startsWith('mcp__');
}

// The schema is the client's, and so is the check against it.
const input = z.looseObject({});

/** The tools that a REST client runs itself. */
export function clientTools({ profile }: CrewMember): EngineTool[] {
  const tools = profile.clientTools?.filter(({ name }) => !isReservedToolName(name)) ?? [];
  return tools.map(({ name, description, parameters, policy }) => ({
    name,
    description,
    input,
    effect: 'read',
    foreign: { parameters, policy, runsOnClient: true },
    // Most calls are handed over as soon as they are admitted or allowed. This is for a call that was
    // allowed along with another, for the rest of the session.
    run: async (given) => ({
      directive: 'ask',
      ask: { kind: 'client', tool: name, arguments: JSON.stringify(given) },
    }),
  }));
}
