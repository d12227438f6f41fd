import type { EngineTool } from '@/server/engine/ports';
import { listFiles } from '@/server/protocol/review-rules';
import type { RequestDesk } from '@/server/workspace/branches/request-desk';
import { describeCheck, findChildRequest, type RequestInput, requestInput } from './request';

export function mergeRequestTool(desk: RequestDesk): EngineTool<RequestInput> {
  return {
    name: 'change_request_merge',
    description: 'Merges a change request into your files. Read it first.',
    input: requestInput,
    effect: 'logged',
    async run(input, context) {
      const { id, head, threadId } = findChildRequest(context, input);
      const request = await desk.merge({ requestId: id, head, override: false, signal: context.signal });
      if (request.state === 'merged') return { text: `Merged ${id}.${describeCheck(request)}` };
      const reason =
        request.state === 'conflicted'
          ? ` It conflicts in: ${listFiles(request.conflicts)}.`
          : describeCheck(request);
      const advice = `Message agent ${threadId} to put that right, and merge again after its next result.`;
      return {
        isError: true,
        text: `${id} was not merged, and your files are unchanged.${reason}\n${advice}`,
      };
    },
  };
}
