import type { WORKSPACE_TOOLS } from '@/server/protocol/profile';
import { bashTool } from './bash';
import { editTool } from './edit';
import { globTool } from './glob';
import { grepTool } from './grep';
import { listDirectoryTool } from './list-directory';
import { readTool } from './read';
import type { WorkspaceTool } from './workspace-tool';
import { writeTool } from './write';

export const workspaceTools: Record<(typeof WORKSPACE_TOOLS)[number], WorkspaceTool<unknown>> = {
  Read: readTool,
  Write: writeTool,
  Edit: editTool,
  Glob: globTool,
  Grep: grepTool,
  ListDirectory: listDirectoryTool,
  Bash: bashTool,
};
