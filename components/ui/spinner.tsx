import { LoaderCircle } from 'lucide-react';
import { cn } from './cn';

/** Give it a label where no text beside it says what is going on. */
export function Spinner({ label, className }: { label?: string; className?: string }) {
  const spoken = label ? { role: 'img', 'aria-label': label } : {};
  return <LoaderCircle className={cn('motion-safe:animate-spin', className)} {...spoken} />;
}
