import type { EngineTool } from '@/server/engine/ports';
import type { CrewMember } from '@/server/protocol/profile';

export function clientTools(_member: CrewMember): EngineTool[] {
  return [];
}
