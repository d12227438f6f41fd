import type { ComponentProps, ReactNode } from 'react';
import { cn } from './cn';

const WIDTHS = { narrow: 'max-w-3xl', normal: 'max-w-5xl', wide: 'max-w-7xl' };

/** A scrolling page in the shell's full-height area. It spaces its children evenly. */
export function Page({
  width = 'normal',
  className,
  ...props
}: ComponentProps<'div'> & { width?: keyof typeof WIDTHS }) {
  return (
    <div className="relative h-full overflow-y-auto [scrollbar-gutter:stable]">
      <div
        className={cn('mx-auto flex flex-col gap-6 px-4 py-5 md:px-8 md:py-7', WIDTHS[width], className)}
        {...props}
      />
    </div>
  );
}

interface HeadingProps {
  title: ReactNode;
  description?: ReactNode;
  actions?: ReactNode;
}

function Heading({ title, description, actions }: HeadingProps) {
  return (
    <div className="flex flex-wrap items-center justify-between gap-x-4 gap-y-2">
      <div className="wrap-anywhere min-w-0 flex-1 basis-56 space-y-0.5">
        {title}
        {description && <div className="text-muted-foreground">{description}</div>}
      </div>
      {actions && <div className="flex flex-wrap items-center gap-2">{actions}</div>}
    </div>
  );
}

export function PageHeader({ title, ...rest }: HeadingProps) {
  return <Heading title={<h1 className="font-semibold text-xl tracking-tight">{title}</h1>} {...rest} />;
}

export function Section({
  title,
  className,
  children,
  ...rest
}: HeadingProps & { className?: string; children: ReactNode }) {
  return (
    <section className={cn('flex min-w-0 flex-col gap-3', className)}>
      <Heading title={<h2 className="font-semibold text-base">{title}</h2>} {...rest} />
      {children}
    </section>
  );
}

export function Card({ className, ...props }: ComponentProps<'div'>) {
  return <div className={cn('rounded-lg border bg-card', className)} {...props} />;
}
