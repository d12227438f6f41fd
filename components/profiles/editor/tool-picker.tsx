'use client';

import { Select } from '@/components/ui/input';
import { Card } from '@/components/ui/page';
import { Checkbox } from '@/components/ui/toggle';
import {
  type Profile,
  policySchema,
  type ToolName,
  toolNameSchema,
  WEB_TOOLS,
} from '@/server/protocol/profile';

type Tools = Pick<Profile, 'tools' | 'policies'>;

export function ToolPicker({ tools, policies, onChange }: Tools & { onChange(tools: Tools): void }) {
  function setPolicy(tool: ToolName, value: string) {
    const { [tool]: _, ...others } = policies;
    const policy = policySchema.parse(value);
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
              <Select
                aria-label={`Policy for ${tool}`}
                className="h-7 w-24 [&>select]:border-transparent [&>select]:hover:bg-muted"
                value={policies[tool] ?? 'allow'}
                onChange={(event) => setPolicy(tool, event.target.value)}
              >
                <option value="allow">Allow</option>
                <option value="ask">Ask first</option>
                <option value="deny">Deny</option>
              </Select>
            )}
          </div>
        ))}
      </Card>
      {WEB_TOOLS.some((tool) => tools.includes(tool)) && (
        <p className="mt-1.5 text-muted-foreground text-xs">
          This server has no web tools, so the profile runs without them.
        </p>
      )}
    </fieldset>
  );
}
