import { Avatar } from '@/components/ui/avatar';
import { Badge } from '@/components/ui/badge';

interface Props {
  name: string;
  email: string;
  isOperator: boolean;
  isYou?: boolean;
}

export function Person({ name, email, isOperator, isYou }: Props) {
  return (
    <div className="flex items-center gap-2.5">
      <Avatar name={name} className="size-7 text-xs max-sm:hidden" />
      <div className="wrap-anywhere min-w-0">
        <p className="flex flex-wrap items-center gap-x-1.5 font-medium">
          {name}
          {isYou && <Badge>You</Badge>}
          {isOperator && <Badge tone="primary">Operator</Badge>}
        </p>
        <p title={email} className="truncate text-muted-foreground text-xs">
          {email}
        </p>
      </div>
    </div>
  );
}
