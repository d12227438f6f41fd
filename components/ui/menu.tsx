'use client';

import { Check } from 'lucide-react';
import { DropdownMenu as Radix } from 'radix-ui';
import type { ReactNode } from 'react';
import { cn } from './cn';
import { FLOATING_PANEL, type FloatingProps } from './popover';

const ITEM =
  'flex min-h-8 cursor-pointer select-none items-center gap-2 rounded-md px-2 outline-none data-disabled:cursor-not-allowed data-highlighted:bg-selected data-disabled:opacity-50';

export function Menu({ trigger, open, onOpenChange, className, ...content }: FloatingProps) {
  return (
    <Radix.Root open={open} onOpenChange={onOpenChange} modal={false}>
      <Radix.Trigger asChild>{trigger}</Radix.Trigger>
      <Radix.Portal>
        <Radix.Content
          align="end"
          sideOffset={4}
          collisionPadding={8}
          className={cn(FLOATING_PANEL, 'min-w-48 p-1', className)}
          {...content}
        />
      </Radix.Portal>
    </Radix.Root>
  );
}

/** Takes `onSelect`, or `asChild` around a link. An icon goes among the children. */
export function MenuItem({
  danger,
  className,
  ...props
}: Radix.DropdownMenuItemProps & { danger?: boolean }) {
  return (
    <Radix.Item
      className={cn(ITEM, danger ? 'text-danger' : '[&>svg]:text-muted-foreground', className)}
      {...props}
    />
  );
}

export const MenuRadioGroup = Radix.RadioGroup;

export function MenuRadioItem({ children, ...props }: Radix.DropdownMenuRadioItemProps) {
  return (
    <Radix.RadioItem className={cn(ITEM, '[&>svg]:text-muted-foreground')} {...props}>
      {children}
      <Radix.ItemIndicator className="ml-auto">
        <Check />
      </Radix.ItemIndicator>
    </Radix.RadioItem>
  );
}

export function MenuLabel({ children }: { children: ReactNode }) {
  return <Radix.Label className="truncate px-2 py-1 text-muted-foreground text-xs">{children}</Radix.Label>;
}

export function MenuSeparator() {
  return <Radix.Separator className="-mx-1 my-1 h-px bg-border" />;
}
