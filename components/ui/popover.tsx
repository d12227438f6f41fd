'use client';

import { Popover as Radix } from 'radix-ui';
import type { ReactElement, ReactNode } from 'react';
import { cn } from './cn';

export const FLOATING_PANEL =
  'z-50 max-h-(--radix-popper-available-height) max-w-(--radix-popper-available-width) overflow-y-auto rounded-lg border bg-popover shadow-overlay outline-none';

export interface FloatingProps extends Pick<Radix.PopoverContentProps, 'align' | 'side' | 'className'> {
  trigger: ReactElement;
  open?: boolean;
  onOpenChange?(open: boolean): void;
  children: ReactNode;
}

export function Popover({
  trigger,
  label,
  open,
  onOpenChange,
  className,
  ...content
}: FloatingProps & { label: string }) {
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          aria-label={label}
          align="start"
          sideOffset={4}
          collisionPadding={8}
          className={cn(FLOATING_PANEL, 'w-72 p-3', className)}
          {...content}
        />
      </Radix.Portal>
    </Radix.Root>
  );
}
