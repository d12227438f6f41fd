'use client';

import { useRouter } from 'next/navigation';
import { type ReactNode, useEffect } from 'react';
import { Logo } from '@/components/shell/logo';
import { cn } from '@/components/ui/cn';
import { Card } from '@/components/ui/page';
import { QueryState } from '@/components/ui/states';

/** The frame of every page that is shown outside a team. */
export function AccountPage({ children }: { children: ReactNode }) {
  return (
    <main className="flex min-h-dvh flex-col items-center gap-6 bg-sidebar px-4 py-8 sm:pt-[9dvh]">
      <Logo />
      {children}
    </main>
  );
}

/** An `AccountPage` that waits for a query. */
export const LoadedAccountPage: typeof QueryState = (props) => (
  <AccountPage>
    <QueryState {...props} loading={null} />
  </AccountPage>
);

interface CardProps {
  title: string;
  description?: ReactNode;
  step?: string;
  footer?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function AccountCard({ title, description, step, footer, className, children }: CardProps) {
  return (
    <>
      <Card className={cn('flex w-full max-w-sm flex-col gap-5 rounded-xl p-6 shadow-xs', className)}>
        <div className="wrap-anywhere space-y-1">
          {step && <p className="font-medium text-primary text-xs">{step}</p>}
          <h1 className="font-semibold text-lg tracking-tight">{title}</h1>
          {description && <p className="text-muted-foreground">{description}</p>}
        </div>
        {children}
      </Card>
      {footer && <p className="max-w-sm text-balance text-center text-muted-foreground">{footer}</p>}
    </>
  );
}

export function Redirect({ to }: { to: string }) {
  const router = useRouter();
  useEffect(() => router.replace(to), [router, to]);
  return null;
}
