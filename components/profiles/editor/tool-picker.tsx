'use client';

import { Card } from '@/components/ui/page';
import { Checkbox } from '@/components/ui/toggle';
import {
  type Policy,
  type Profile,
  type ToolName,
  toolNameSchema,
  WEB_TOOLS,
} from '@/server/protocol/profile';
import { PolicySelect } from './policy-select';

type Tools = Pick<Profile, 'tools' | 'policies'>;

export function ToolPicker({ tools, policies, onChange }: Tools & { onChange(tools: Tools): void }) {
  function setPolicy(tool: ToolName, policy: Policy) {
    const { [tool]: _, ...others } = policies;
    onChange({ tools, policies: policy === 'allow' ? others : { ...others, [tool]: policy } });
  }

  return (
    <fieldset className="min-w-0">
      <legend className="mb-1.5 font-medium">Tools</legend>
      <Card className="divide-y">
        {toolNameSchema.options.map((tool) => (
          <div key={tool} className="flex h-9 items-center justify-between gap-2 pr-1 pl-3">
            <Checkbox
              label={tool}
              checked={tools.includes(tool)}
              onCheckedChange={(isOn) =>
                onChange({ policies, tools: isOn ? [...tools, tool] : tools.filter((each) => each !== tool) })
              }
            />
            {tools.includes(tool) && (
              <PolicySelect
                subject={tool}
                policy={policies[tool] ?? 'allow'}
                onChange={(policy) => setPolicy(tool, policy)}
              />
            )}
          </div>
        ))}
      </Card>
      {WEB_TOOLS.some((tool) => tools.includes(tool)) && (
        <p className="mt-1.5 text-muted-foreground text-xs">
          WebSearch needs a search service on this server, and Browser needs Chromium. Where one is missing,
          the profile runs without that tool.
        </p>
      )}
    </fieldset>
  );
}
