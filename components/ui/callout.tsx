import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badge';
import { cn } from './cn';

const TONES = {
  neutral: { icon: Info, look: 'bg-muted/50 [&>svg]:text-muted-foreground' },
  primary: { icon: Info, look: 'border-primary/20 bg-primary-soft [&>svg]:text-primary' },
  success: { icon: CircleCheck, look: 'border-success/20 bg-success-soft [&>svg]:text-success' },
  warning: { icon: TriangleAlert, look: 'border-warning/20 bg-warning-soft [&>svg]:text-warning' },
  danger: { icon: CircleAlert, look: 'border-danger/20 bg-danger-soft [&>svg]:text-danger' },
};

interface Props {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  className?: string;
  children?: ReactNode;
}

export function Callout({ tone = 'neutral', title, action, className, children }: Props) {
  const { icon: Icon, look } = TONES[tone];
  return (
    <div
      role={tone === 'danger' ? 'alert' : 'status'}
      className={cn('flex flex-wrap items-start gap-2.5 rounded-lg border px-3 py-2.5', look, className)}
    >
      <Icon className="mt-0.5" />
      <div className="wrap-anywhere min-w-0 flex-1 basis-48 space-y-0.5 whitespace-pre-line">
        {title && <p className="font-medium">{title}</p>}
        {children && <div>{children}</div>}
      </div>
      {action && <div className="-my-1 flex gap-2 self-center">{action}</div>}
    </div>
  );
}
