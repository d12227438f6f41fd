'use client';

import { Tabs as Radix, ToggleGroup } from 'radix-ui';
import type { ReactNode } from 'react';
import { cn } from './cn';

export const Tabs = Radix.Root;

export function TabsList({ className, ...props }: Radix.TabsListProps) {
  return <Radix.List className={cn('flex shrink-0 gap-4 overflow-x-auto border-b', className)} {...props} />;
}

/** Also for links that act as tabs, marked with `aria-current="page"`. */
export const TAB =
  'flex h-9 items-center gap-1.5 whitespace-nowrap border-transparent border-b-2 font-medium text-muted-foreground -outline-offset-2 hover:text-foreground aria-selected:border-primary aria-selected:text-foreground aria-[current=page]:border-primary aria-[current=page]:text-foreground';

export function TabsTrigger({ className, ...props }: Radix.TabsTriggerProps) {
  return <Radix.Trigger className={cn(TAB, className)} {...props} />;
}

export function TabsContent({ className, ...props }: Radix.TabsContentProps) {
  return <Radix.Content className={cn('-outline-offset-2', className)} {...props} />;
}

interface SegmentedControlProps<Value> {
  label: string;
  value: Value;
  onValueChange(value: Value): void;
  options: readonly { value: Value; label: ReactNode }[];
  className?: string;
}

export function SegmentedControl<Value extends string>({
  label,
  value,
  onValueChange,
  options,
  className,
}: SegmentedControlProps<Value>) {
  return (
    <ToggleGroup.Root
      type="single"
      aria-label={label}
      value={value}
      className={cn('inline-flex h-8 w-fit shrink-0 rounded-md bg-muted p-0.5', className)}
    >
      {options.map((option) => (
        <ToggleGroup.Item
          key={option.value}
          value={option.value}
          onClick={() => onValueChange(option.value)}
          className="flex items-center gap-1.5 whitespace-nowrap rounded-[5px] px-2.5 font-medium text-muted-foreground text-xs hover:text-foreground aria-checked:bg-background aria-checked:text-foreground aria-checked:shadow-xs aria-checked:ring-1 aria-checked:ring-input/70"
        >
          {option.label}
        </ToggleGroup.Item>
      ))}
    </ToggleGroup.Root>
  );
}
