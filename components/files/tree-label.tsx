import { ChevronRight, type LucideIcon } from 'lucide-react';
import { cn } from '@/components/ui/cn';
import { visibleText } from './code/visible-text';

const DEEPEST_INDENT = 8;

export const TREE_ROW =
  'flex h-7 w-full items-center gap-1.5 rounded-md pr-2 text-left -outline-offset-2 hover:bg-muted aria-[current=true]:bg-selected';

export function indentBy(depth: number) {
  return { paddingLeft: 6 + 12 * Math.min(depth, DEEPEST_INDENT) };
}

interface Props {
  name: string;
  /** Without one it is a folder, whose chevron follows the `aria-expanded` of the row around it. */
  icon?: LucideIcon;
  iconClassName?: string;
}

export function TreeLabel({ name, icon: Icon, iconClassName }: Props) {
  const text = visibleText(name);
  return (
    <>
      {Icon ? (
        <Icon className={cn('size-3.5 text-muted-foreground', iconClassName)} />
      ) : (
        <ChevronRight className="size-3.5 in-aria-expanded:rotate-90 text-muted-foreground" />
      )}
      <span title={text} className="min-w-0 flex-1 truncate">
        {text}
      </span>
    </>
  );
}
