'use client';

import { Slot } from 'radix-ui';
import type { ComponentProps } from 'react';
import { cn } from './cn';
import { Spinner } from './spinner';
import { Tooltip } from './tooltip';

const VARIANTS = {
  primary: 'bg-primary text-primary-foreground hover:bg-primary/90',
  secondary: 'border border-input/70 bg-card shadow-xs hover:bg-muted',
  ghost: 'text-muted-foreground hover:bg-muted hover:text-foreground aria-pressed:bg-selected',
  danger: 'bg-danger text-background hover:bg-danger/90',
};
const SIZES = { sm: 'h-7 px-2 text-xs', md: 'h-8 px-3 text-sm', lg: 'h-9 px-4 text-base' };
const SQUARES = { sm: 'size-6', md: 'size-8', lg: 'size-9' };

export interface ButtonProps extends ComponentProps<'button'> {
  variant?: keyof typeof VARIANTS;
  size?: keyof typeof SIZES;
  /** Shows a spinner and takes no clicks. */
  loading?: boolean;
  /** Lends the look to the only child, such as a link. */
  asChild?: boolean;
}

export function Button({
  variant = 'secondary',
  size = 'md',
  loading,
  asChild,
  onClick,
  className,
  children,
  ...props
}: ButtonProps) {
  const Root = asChild ? Slot.Root : 'button';
  return (
    <Root
      type={asChild ? undefined : 'button'}
      // Not `disabled`, which would take the focus away from whoever pressed it.
      aria-disabled={loading || undefined}
      onClick={loading ? (event) => event.preventDefault() : onClick}
      className={cn(
        'inline-flex shrink-0 select-none items-center justify-center gap-1.5 whitespace-nowrap rounded-md font-medium disabled:cursor-not-allowed disabled:opacity-50 aria-disabled:cursor-progress aria-disabled:opacity-70',
        VARIANTS[variant],
        SIZES[size],
        size === 'sm' && '[&>svg]:size-3.5',
        loading && '[&>svg:not(:first-child)]:hidden',
        className,
      )}
      {...props}
    >
      {loading && <Spinner />}
      <Slot.Slottable>{children}</Slot.Slottable>
    </Root>
  );
}

/** A button whose child is an icon. The label is its accessible name and its tooltip. */
export function IconButton({
  label,
  shortcut,
  size = 'md',
  className,
  ...props
}: ButtonProps & { label: string; shortcut?: string }) {
  return (
    <Tooltip content={label} shortcut={shortcut}>
      <Button
        variant="ghost"
        size={size}
        aria-label={label}
        className={cn('px-0', SQUARES[size], className)}
        {...props}
      />
    </Tooltip>
  );
}
