import { Field } from '@/components/ui/field';
import { Input } from '@/components/ui/input';
import type { Budget } from '@/server/protocol/budget';

interface Props {
  budget: Budget | null;
  labels: Record<keyof Budget, string>;
}

/** A budget's two caps, for a `Form`. Read them with `readBudget`. */
export function BudgetFields({ budget, labels }: Props) {
  const shared = { type: 'number', placeholder: 'No limit' };
  return (
    <div className="grid grid-cols-2 gap-4">
      <Field label={labels.tokens}>
        <Input {...shared} name="tokens" min={1} defaultValue={budget?.tokens ?? ''} />
      </Field>
      <Field label={labels.cost}>
        <Input {...shared} name="cost" min={0.01} step="any" defaultValue={budget?.cost ?? ''} />
      </Field>
    </div>
  );
}

export function readBudget(field: (name: string) => string): Budget {
  const cap = (name: keyof Budget) => (field(name) === '' ? null : Number(field(name)));
  return { tokens: cap('tokens'), cost: cap('cost') };
}
