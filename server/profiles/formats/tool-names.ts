import { type ToolName, toolNameSchema } from '@/server/protocol/profile';
import { fold } from './yaml-fields';

const ALIASES: Record<ToolName, string[]> = {
  Read: ['read_file', 'read_many_files'],
  Write: ['write_file'],
  Edit: ['edit_file', 'MultiEdit', 'replace', 'patch'],
  Glob: [],
  Grep: ['grep_search', 'search_file_content'],
  ListDirectory: ['LS', 'list'],
  Bash: ['run_command', 'run_shell_command', 'shell'],
  Browser: [],
  WebFetch: [],
  WebSearch: [],
};

const TOOLS = new Map(
  toolNameSchema.options.flatMap((tool) =>
    [tool, ...ALIASES[tool]].map((name) => [fold(name), tool] as const),
  ),
);

export function findTool(name: string): ToolName | undefined {
  return TOOLS.get(fold(name.trim()));
}

export function droppedTool(name: string): string {
  return `The tool ${name} does not exist here, so it was dropped.`;
}
