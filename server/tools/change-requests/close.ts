import type { EngineTool } from '@/server/engine/ports';
import type { RequestDesk } from '@/server/workspace/branches/request-desk';
import { findChildRequest, type RequestInput, requestInput } from './request';

export function closeRequestTool(desk: RequestDesk): EngineTool<RequestInput> {
  return {
    name: 'change_request_close',
    description: 'Closes a change request without merging it. Its branch is kept.',
    input: requestInput,
    effect: 'logged',
    async run(input, context) {
      const { id } = findChildRequest(context, input);
      await desk.close(id);
      return { text: `Closed ${id}.` };
    },
  };
}
