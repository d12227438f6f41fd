import type { EngineTool } from '@/server/engine/ports';
import { listFiles } from '@/server/protocol/review-rules';
import type { RequestDesk } from '@/server/workspace/branches/request-desk';
import { describeCheck, findRequest, type RequestInput, requestInput } from './request';

/** It may read any request of its session. */
export const REVIEWER = 'builtin/code-reviewer';

export function readRequestTool(desk: RequestDesk): EngineTool<RequestInput> {
  return {
    name: 'change_request_read',
    description: "Shows a change request's state and diff.",
    input: requestInput,
    effect: 'read',
    async run(input, context) {
      const { tree, thread, member } = context;
      const readerId = thread.fork ? thread.parentId : thread.id;
      const request = findRequest(context, input, ({ threadId }) => {
        const line = [tree.thread(threadId), ...tree.ancestors(tree.thread(threadId))];
        return member.canonicalId === REVIEWER || line.some(({ id }) => id === readerId);
      });
      const { id, state, branch, base, head, conflicts } = request;
      const conflicting = conflicts.length > 0 ? `\nConflicts: ${listFiles(conflicts)}` : '';
      const heading = `${id} is ${state}. Branch ${branch}, ${base.slice(0, 8)}..${head.slice(0, 8)}.`;
      return { text: `${heading}${conflicting}${describeCheck(request)}\n\n${await desk.diff(request)}` };
    },
  };
}
