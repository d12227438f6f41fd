'use client';

import { Select } from '@/components/ui/input';
import { type Policy, policySchema } from '@/server/protocol/profile';

interface Props {
  /** The tool or server that it is for. */
  subject: string;
  policy: Policy;
  onChange(policy: Policy): void;
}

export function PolicySelect({ subject, policy, onChange }: Props) {
  return (
    <Select
      aria-label={`Policy for ${subject}`}
      className="h-7 w-24 shrink-0 [&>select]:border-transparent [&>select]:hover:bg-muted"
      value={policy}
      onChange={(event) => onChange(policySchema.parse(event.target.value))}
    >
      <option value="allow">Allow</option>
      <option value="ask">Ask first</option>
      <option value="deny">Deny</option>
    </Select>
  );
}
