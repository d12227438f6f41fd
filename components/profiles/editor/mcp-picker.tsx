'use client';

import { useQuery } from '@tanstack/react-query';
import Link from 'next/link';
import { useTRPC } from '@/components/api/trpc';
import { useTeam } from '@/components/api/use-team';
import { formatCount } from '@/components/ui/format';
import { Card } from '@/components/ui/page';
import { Checkbox } from '@/components/ui/toggle';
import type { McpUse } from '@/server/protocol/profile';
import { PolicySelect } from './policy-select';

interface Props {
  uses: McpUse[];
  error?: string;
  onChange(uses: McpUse[] | undefined): void;
}

export function McpPicker({ uses, error, onChange }: Props) {
  const team = useTeam();
  const servers = useQuery(useTRPC().mcp.list.queryOptions()).data;
  const names = [...new Set([...(servers ?? []), ...uses].map(({ name }) => name))];

  function toggle(name: string, isOn: boolean) {
    const next = isOn ? [...uses, { name }] : uses.filter((use) => use.name !== name);
    onChange(next.length > 0 ? next : undefined);
  }

  function noteOn(name: string, use: McpUse | undefined): string {
    const server = servers?.find((each) => each.name === name);
    const state = server ? !server.enabled && 'Disabled' : servers && 'No longer in the settings';
    const notes = [
      use?.url ? new URL(use.url).host : state,
      use?.enabled === false && 'Tools are off by default',
      use?.tools?.length && `Rules for ${formatCount(use.tools.length, 'tool')}`,
    ];
    return notes.filter(Boolean).join(' · ');
  }

  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">MCP servers</legend>
      {names.length > 0 && (
        <Card className="mb-1.5 divide-y">
          {names.map((name) => {
            const use = uses.find((each) => each.name === name);
            return (
              <div key={name} className="flex min-h-9 items-center justify-between gap-2 py-1 pr-1 pl-3">
                <Checkbox
                  className="wrap-anywhere min-w-0"
                  label={name}
                  hint={noteOn(name, use)}
                  checked={use !== undefined}
                  onCheckedChange={(isOn) => toggle(name, isOn)}
                />
                {use && (
                  <PolicySelect
                    subject={name}
                    policy={use.policy ?? 'ask'}
                    onChange={(policy) =>
                      onChange(uses.map((each) => (each === use ? { ...use, policy } : each)))
                    }
                  />
                )}
              </div>
            );
          })}
        </Card>
      )}
      {error && <p className="text-danger text-xs">{error}</p>}
      <p className="text-muted-foreground text-xs">
        Add servers in the{' '}
        <Link className="link" href={team.href('/settings/mcp')}>
          settings
        </Link>
        .{uses.length > 0 && ' Rules for single tools go in the YAML.'}
      </p>
    </fieldset>
  );
}
