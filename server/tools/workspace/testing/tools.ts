import { openWorkspace } from '@/server/sandbox/testing/workspace';
import { workspaceTools } from '../index';

/** A workspace whose tools are called as the engine calls them. */
export function withTools(...args: Parameters<typeof openWorkspace>) {
  const workspace = openWorkspace(...args);
  const call = async (
    name: keyof typeof workspaceTools,
    input: object,
    signal = new AbortController().signal,
  ) => {
    const tool = workspaceTools[name];
    return tool.run(tool.input.parse(input), { sandbox: workspace.sandbox, signal });
  };
  const text = async (...args: Parameters<typeof call>) => (await call(...args)).text;
  return { ...workspace, call, text };
}
