import { AgentSettings } from '@/components/team/agents/agent-settings';

export const metadata = { title: 'External agents' };

export default function Page() {
  return <AgentSettings />;
}
