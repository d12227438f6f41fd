import type { JsonSchema } from './document';

export interface Field {
  name: string;
  isRequired: boolean;
  schema: JsonSchema;
}

const asSchema = (value: unknown): JsonSchema => (value && typeof value === 'object' ? { ...value } : {});

/** The forms that a value can take, null aside. */
function formsOf(schema: JsonSchema): JsonSchema[] {
  const forms = schema.anyOf ?? schema.oneOf;
  if (forms) return forms.flatMap(formsOf);
  return schema.type === 'null' ? [] : [schema];
}

export function typeLabel(schema: JsonSchema): string {
  return [...new Set(formsOf(schema).map(formLabel))].join(' | ');
}

function formLabel(form: JsonSchema): string {
  if (form.not || form.maxItems === 0) return 'not supported';
  const values = form.const === undefined ? form.enum : [form.const];
  if (values) return values.map((value) => JSON.stringify(value)).join(' | ');
  if (form.type === 'array') return `list of ${typeLabel(asSchema(form.items))}`;
  return form.format === 'binary'
    ? 'file'
    : [form.type ?? 'any']
        .flat()
        .filter((type) => type !== 'null')
        .join(' | ');
}

/** The fields of each kind of object that the value, or an item of it, can be. */
export function objectsOf(schema: JsonSchema): Field[][] {
  return formsOf(schema).flatMap((form) => {
    if (form.type === 'array') return objectsOf(asSchema(form.items));
    const fields = Object.entries(form.properties ?? {}).map(([name, field]) => ({
      name,
      isRequired: form.required?.includes(name) ?? false,
      schema: asSchema(field),
    }));
    return fields.length > 0 ? [fields] : [];
  });
}
