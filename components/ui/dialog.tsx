'use client';

import { X } from 'lucide-react';
import { Dialog as Radix } from 'radix-ui';
import { type ReactElement, type ReactNode, useRef } from 'react';
import { Button } from './button';
import { cn } from './cn';

const BUTTON_ROW = 'flex flex-wrap items-center justify-end gap-2';

const WIDTHS = { sm: 'max-w-sm', md: 'max-w-lg', lg: 'max-w-3xl', xl: 'max-w-5xl' };

/** The backdrop and focus trap under dialogs, the palette and the drawer. Goes inside a Radix dialog root. */
export function Modal({ className, ...props }: Radix.DialogContentProps) {
  // Radix returns the focus only to a trigger of its own, and many dialogs are opened by state.
  const opener = useRef<Element>(null);
  return (
    <Radix.Portal>
      <Radix.Overlay className="fixed inset-0 z-40 bg-black/35 dark:bg-black/60" />
      <Radix.Content
        className={cn('fixed z-40 flex flex-col shadow-overlay outline-none', className)}
        onOpenAutoFocus={() => {
          opener.current = document.activeElement;
        }}
        onCloseAutoFocus={() => {
          const isFocusLost = document.activeElement === document.body;
          if (isFocusLost && opener.current instanceof HTMLElement) opener.current.focus();
        }}
        {...props}
      />
    </Radix.Portal>
  );
}

export const CENTRED_MODAL =
  'inset-x-3 top-[8dvh] mx-auto max-h-[84dvh] overflow-hidden rounded-xl border bg-popover';

export interface DialogProps {
  title: string;
  description?: ReactNode;
  /** Give either a trigger, or `open` with `onOpenChange`. */
  trigger?: ReactElement;
  open?: boolean;
  onOpenChange?(open: boolean): void;
  size?: keyof typeof WIDTHS;
  /** Buttons. A form in the body can end with a `DialogFooter` instead. */
  footer?: ReactNode;
  children?: ReactNode;
}

export function Dialog({ title, description, trigger, size = 'md', footer, children, ...root }: DialogProps) {
  const body = useRef<HTMLDivElement>(null);
  return (
    <Radix.Root {...root}>
      {trigger && <Radix.Trigger asChild>{trigger}</Radix.Trigger>}
      <Modal
        className={cn(CENTRED_MODAL, WIDTHS[size])}
        onInteractOutside={(event) => {
          // A stray click must not throw away what was typed, or a key that is shown only once.
          if (body.current?.querySelector('input, textarea, [contenteditable]')) event.preventDefault();
        }}
        {...(description ? {} : { 'aria-describedby': undefined })}
      >
        <div className="space-y-1 px-5 pt-4 pr-12">
          <Radix.Title className="wrap-anywhere font-semibold text-lg tracking-tight">{title}</Radix.Title>
          {description && (
            <Radix.Description className="text-muted-foreground">{description}</Radix.Description>
          )}
        </div>
        {children && (
          <div ref={body} className="mt-3 min-h-0 scroll-pb-20 overflow-y-auto px-5 pt-1 pb-5">
            {children}
          </div>
        )}
        {footer && <div className={cn(BUTTON_ROW, 'px-5 pb-5', !children && 'pt-5')}>{footer}</div>}
        <Radix.Close asChild>
          <Button variant="ghost" aria-label="Close" className="absolute top-3 right-3 w-8 px-0">
            <X />
          </Button>
        </Radix.Close>
      </Modal>
    </Radix.Root>
  );
}

/** Ends a dialog's body, and stays in view while that scrolls. */
export function DialogFooter({ className, children }: { className?: string; children: ReactNode }) {
  return (
    <div className={cn(BUTTON_ROW, 'sticky -bottom-5 -mx-1 -mb-5 bg-popover px-1 pt-2 pb-5', className)}>
      {children}
    </div>
  );
}

/** A button that closes the dialog around it. */
export function DialogClose({ children = 'Cancel' }: { children?: ReactNode }) {
  return (
    <Radix.Close asChild>
      <Button>{children}</Button>
    </Radix.Close>
  );
}

/** Ends a form in a dialog. */
export function DialogSubmit({ loading, children }: { loading: boolean; children: ReactNode }) {
  return (
    <DialogFooter>
      <DialogClose />
      <Button type="submit" variant="primary" loading={loading}>
        {children}
      </Button>
    </DialogFooter>
  );
}
