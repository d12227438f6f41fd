import { ChevronLeft } from 'lucide-react';
import Link from 'next/link';
import type { ComponentProps } from 'react';
import { Badge } from '@/components/ui/badge';
import type { Scope, WorkspaceAccess } from '@/server/protocol/profile';
import { type ProfileSummary, useProfileLinks } from './use-profiles';

export const SCOPE_LABELS: Record<Scope, string> = {
  workspace: 'Workspace',
  global: 'Global',
  builtin: 'Built-in',
};

export const ACCESS_LABELS: Record<WorkspaceAccess, string> = {
  none: 'No file access',
  read: 'Reads files',
  run: 'Reads and runs',
  write: 'Writes files',
};

/** What sets a profile apart from an ordinary one that is ready to run. */
export function StateBadges({ profile }: { profile: ProfileSummary }) {
  return (
    <>
      {profile.kind === 'external' && <Badge>External</Badge>}
      {profile.unavailable && <Badge tone="warning">Unavailable</Badge>}
      {profile.shadowedBy && <Badge>Replaced</Badge>}
    </>
  );
}

export function ProfileLink({ id, ...props }: Omit<ComponentProps<typeof Link>, 'href'> & { id: string }) {
  // A list has hundreds of these, and each prefetch would be a request.
  return <Link href={useProfileLinks().profile(id)} prefetch={false} {...props} />;
}

export function BackToProfiles() {
  return (
    <Link
      href={useProfileLinks().list}
      className="-mb-4 -ml-1 flex w-fit items-center gap-0.5 text-muted-foreground hover:text-foreground"
    >
      <ChevronLeft />
      Profiles
    </Link>
  );
}

export function Warnings({ warnings }: { warnings: string[] }) {
  return (
    <ul className="space-y-0.5">
      {warnings.map((warning) => (
        <li key={warning}>{warning}</li>
      ))}
    </ul>
  );
}

export interface Fault {
  line?: number;
  cause: string;
}

export function describeFault({ line, cause }: Fault): string {
  return line ? `Line ${line}: ${cause}` : cause;
}

/** A description without the sample dialogues that imported ones often end in. */
export function gistOf(description: string): string {
  return description.split(/Examples?:|<example>|\\n/)[0] || description;
}
