import { McpSettings } from '@/components/team/mcp/mcp-settings';

export const metadata = { title: 'MCP servers' };

export default function Page() {
  return <McpSettings />;
}
