import { ChevronRight } from 'lucide-react';
import { type Field, objectsOf, typeLabel } from './schema-shape';

export function FieldList({ fields }: { fields: Field[] }) {
  return (
    <ul className="divide-y rounded-md border">
      {fields.map((field) => (
        <li key={field.name}>
          <FieldRow field={field} />
        </li>
      ))}
    </ul>
  );
}

function FieldRow({ field: { name, isRequired, schema } }: { field: Field }) {
  const objects = objectsOf(schema);
  const label = (
    <span className="flex min-w-0 flex-wrap items-baseline gap-x-2 text-xs leading-5">
      <code className="font-medium font-mono">{name}</code>
      <span className="wrap-anywhere text-muted-foreground">{typeLabel(schema)}</span>
      {isRequired && <span className="text-warning">required</span>}
    </span>
  );
  if (objects.length === 0) return <div className="py-1.5 pr-2 pl-8">{label}</div>;
  return (
    <details className="[&[open]>summary>svg]:rotate-90">
      <summary className="flex cursor-pointer items-start gap-2 px-2 py-1.5 hover:bg-muted/50">
        <ChevronRight className="mt-0.5 size-4 shrink-0 text-muted-foreground" />
        {label}
      </summary>
      <div className="flex flex-col gap-2 pr-2 pb-2 pl-4 sm:pl-8">
        {objects.map((fields) => (
          <FieldList key={JSON.stringify(fields)} fields={fields} />
        ))}
      </div>
    </details>
  );
}
