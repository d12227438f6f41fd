'use client';

import { useQuery } from '@tanstack/react-query';
import { Plug, Plus } from 'lucide-react';
import { useTRPC } from '@/components/api/trpc';
import { FormDialog } from '@/components/team/models/row-actions';
import { Button } from '@/components/ui/button';
import { Section } from '@/components/ui/page';
import { EmptyState, QueryState } from '@/components/ui/states';
import { ServerCard } from './server-card';
import { ServerForm } from './server-form';

export function McpSettings() {
  const query = useQuery(useTRPC().mcp.list.queryOptions());
  const add = (
    <FormDialog
      title="Add an MCP server"
      form={(close) => <ServerForm onSaved={close} />}
      trigger={
        <Button variant="primary">
          <Plus />
          Add server
        </Button>
      }
    />
  );
  return (
    <Section
      title="MCP servers"
      description="A profile that names a server gets its tools. Each call asks first, unless the profile allows it."
      actions={add}
    >
      <QueryState query={query}>
        {(servers) =>
          servers.length === 0 ? (
            <EmptyState
              icon={Plug}
              title="No MCP server yet"
              description="Give agents your issue tracker, database or docs through the Model Context Protocol."
              className="rounded-lg border"
            />
          ) : (
            servers.map((server) => <ServerCard key={server.name} server={server} />)
          )
        }
      </QueryState>
    </Section>
  );
}
