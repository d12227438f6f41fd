'use client';

import Link from 'next/link';
import { useTeam } from '@/components/api/use-team';
import { Button, type ButtonProps } from '@/components/ui/button';

export function NewSessionButton({ projectId, ...button }: ButtonProps & { projectId: string }) {
  const team = useTeam();
  if (!team.can('sessions:run')) return null;
  return (
    <Button {...button} asChild>
      <Link href={team.href(`/sessions/new?project=${projectId}`)}>New session</Link>
    </Button>
  );
}
