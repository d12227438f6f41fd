'use client';

import { Check } from 'lucide-react';
import { Checkbox as RadixCheckbox, Switch as RadixSwitch } from 'radix-ui';
import { type ReactNode, useId } from 'react';
import { cn } from './cn';

interface Props {
  checked: boolean;
  onCheckedChange(checked: boolean): void;
  /** Without one, give an `aria-label`. */
  label?: ReactNode;
  'aria-label'?: string;
  hint?: ReactNode;
  disabled?: boolean;
  className?: string;
}

function Labelled({
  label,
  hint,
  className,
  children,
}: Pick<Props, 'label' | 'hint' | 'className'> & {
  children(attributes: { id: string; 'aria-describedby'?: string }): ReactNode;
}) {
  const id = useId();
  const hintId = hint ? `${id}-hint` : undefined;
  return (
    <div className={cn('flex items-start gap-2', className)}>
      <span className="flex h-5 shrink-0 items-center">{children({ id, 'aria-describedby': hintId })}</span>
      {label && (
        <div className="min-w-0">
          <label htmlFor={id} className="block cursor-pointer text-sm">
            {label}
          </label>
          {hint && (
            <p id={hintId} className="text-muted-foreground text-xs">
              {hint}
            </p>
          )}
        </div>
      )}
    </div>
  );
}

export function Checkbox({ label, hint, className, onCheckedChange, ...props }: Props) {
  return (
    <Labelled label={label} hint={hint} className={className}>
      {(attributes) => (
        <RadixCheckbox.Root
          {...attributes}
          {...props}
          onCheckedChange={(state) => onCheckedChange(state === true)}
          className="flex size-4 items-center justify-center rounded border border-muted-foreground/70 bg-card text-primary-foreground disabled:opacity-50 aria-checked:border-primary aria-checked:bg-primary"
        >
          <RadixCheckbox.Indicator>
            <Check className="size-3 stroke-3" />
          </RadixCheckbox.Indicator>
        </RadixCheckbox.Root>
      )}
    </Labelled>
  );
}

export function Switch({ label, hint, className, ...props }: Props) {
  return (
    <Labelled label={label} hint={hint} className={className}>
      {(attributes) => (
        <RadixSwitch.Root
          {...attributes}
          {...props}
          className="h-4.5 w-8 rounded-full bg-muted-foreground/70 p-0.5 disabled:opacity-50 aria-checked:bg-primary"
        >
          <RadixSwitch.Thumb className="block size-3.5 rounded-full bg-background data-[state=checked]:translate-x-3.5 motion-safe:transition-transform" />
        </RadixSwitch.Root>
      )}
    </Labelled>
  );
}
