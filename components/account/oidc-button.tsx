'use client';

import { useMutation, useQuery } from '@tanstack/react-query';
import { KeyRound } from 'lucide-react';
import { useTRPC } from '@/components/api/trpc';
import { Button } from '@/components/ui/button';
import { signInWithOidc } from './sign-in-flow';

/** Shows only where single sign-on is configured. */
export function OidcButton({ next }: { next: string }) {
  const status = useQuery(useTRPC().account.status.queryOptions());
  const signIn = useMutation({ mutationFn: signInWithOidc });
  if (!status.data?.oidc) return null;
  return (
    <>
      <Button size="lg" loading={signIn.isPending} onClick={() => signIn.mutate(next)}>
        <KeyRound />
        Continue with single sign-on
      </Button>
      <p className="flex items-center gap-3 text-muted-foreground text-xs before:flex-1 before:border-border before:border-t after:flex-1 after:border-border after:border-t">
        or
      </p>
    </>
  );
}
