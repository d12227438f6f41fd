'use client';

import { useState } from 'react';
import { Button } from './button';
import { Dialog, DialogClose, type DialogProps } from './dialog';

interface Props extends Omit<DialogProps, 'footer' | 'size'> {
  confirmLabel: string;
  danger?: boolean;
  /** Return `mutateAsync(…)`: the dialog closes when it succeeds, and stays open under its toast if it fails. */
  onConfirm(): unknown;
}

export function ConfirmDialog({ confirmLabel, danger, onConfirm, open, onOpenChange, ...dialog }: Props) {
  const [isOpen, setIsOpen] = useState(false);
  const [isBusy, setIsBusy] = useState(false);

  function change(next: boolean) {
    setIsOpen(next);
    onOpenChange?.(next);
  }

  async function confirm() {
    setIsBusy(true);
    const [{ status }] = await Promise.allSettled([onConfirm()]);
    setIsBusy(false);
    if (status === 'fulfilled') change(false);
  }

  const footer = (
    <>
      <DialogClose />
      <Button variant={danger ? 'danger' : 'primary'} loading={isBusy} onClick={confirm}>
        {confirmLabel}
      </Button>
    </>
  );
  return <Dialog {...dialog} size="sm" open={open ?? isOpen} onOpenChange={change} footer={footer} />;
}
