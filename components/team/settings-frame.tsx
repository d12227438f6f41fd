'use client';

import { Lock } from 'lucide-react';
import Link from 'next/link';
import { usePathname } from 'next/navigation';
import type { ReactNode } from 'react';
import { useTeam } from '@/components/api/use-team';
import { Page, PageHeader } from '@/components/ui/page';
import { EmptyState } from '@/components/ui/states';
import { TAB } from '@/components/ui/tabs';
import type { Permission } from '@/server/protocol/permissions';

const TABS: { label: string; path: string; needs: Permission }[] = [
  { label: 'General', path: '/settings', needs: 'read' },
  { label: 'Models', path: '/settings/models', needs: 'models:manage' },
  { label: 'Environments', path: '/settings/environments', needs: 'environments:manage' },
  { label: 'MCP servers', path: '/settings/mcp', needs: 'profiles:manage' },
  { label: 'External agents', path: '/settings/agents', needs: 'profiles:manage' },
  { label: 'Members', path: '/settings/members', needs: 'read' },
  { label: 'API keys', path: '/settings/keys', needs: 'keys:manage' },
  { label: 'Audit log', path: '/settings/audit', needs: 'audit:read' },
  { label: 'Account', path: '/settings/account', needs: 'read' },
];

export function SettingsFrame({ children }: { children: ReactNode }) {
  const team = useTeam();
  const pathname = usePathname();
  const current = TABS.find(({ path }) => team.href(path) === pathname);
  return (
    <Page className="max-w-4xl gap-8">
      <div className="space-y-3">
        <PageHeader title="Settings" />
        <nav aria-label="Settings" className="flex gap-5 overflow-x-auto whitespace-nowrap border-b">
          {TABS.filter(({ needs }) => team.can(needs)).map((tab) => (
            <Link
              key={tab.path}
              href={team.href(tab.path)}
              aria-current={tab === current ? 'page' : undefined}
              className={TAB}
            >
              {tab.label}
            </Link>
          ))}
        </nav>
      </div>
      {current && !team.can(current.needs) ? (
        <EmptyState
          icon={Lock}
          title="For admins only"
          description={`Your role in this team is ${team.role}. Ask an admin for help.`}
        />
      ) : (
        children
      )}
    </Page>
  );
}
