'use client';

import { Check, Copy } from 'lucide-react';
import { useEffect, useState } from 'react';
import { toast } from 'sonner';
import { type ButtonProps, IconButton } from './button';
import { Input } from './input';

const CONFIRMATION_MS = 1500;

type Props = Pick<ButtonProps, 'size' | 'variant' | 'className'> & { text: string; label?: string };

export function CopyButton({ text, label = 'Copy', size = 'sm', ...button }: Props) {
  const [isCopied, setIsCopied] = useState(false);
  useEffect(() => {
    if (!isCopied) return;
    const timer = setTimeout(() => setIsCopied(false), CONFIRMATION_MS);
    return () => clearTimeout(timer);
  }, [isCopied]);

  async function copy() {
    try {
      await navigator.clipboard.writeText(text);
      setIsCopied(true);
    } catch {
      toast.error('The browser refused to copy, as it does without HTTPS. Select the text and copy it.');
    }
  }

  return (
    <IconButton label={isCopied ? 'Copied' : label} size={size} onClick={copy} {...button}>
      {isCopied ? <Check className="text-success" /> : <Copy />}
    </IconButton>
  );
}

/** A link or a key to take away. */
export function CopyField({
  label,
  value,
  autoFocus,
}: {
  label: string;
  value: string;
  autoFocus?: boolean;
}) {
  return (
    <div className="flex gap-2">
      <Input
        readOnly
        autoFocus={autoFocus}
        aria-label={label}
        value={value}
        className="font-mono text-xs"
        onFocus={(event) => event.target.select()}
      />
      <CopyButton text={value} size="md" variant="secondary" />
    </div>
  );
}
