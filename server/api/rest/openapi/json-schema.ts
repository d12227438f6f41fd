import { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

/** What a client may send. It also says what `listUpTo` and `orString` hide behind their pipes. */
export function toJsonSchema(schema: z.core.$ZodType): JsonSchema {
  const { $schema: _, ...converted } = z.toJSONSchema(schema, {
    io: 'input',
    unrepresentable: 'any',
    override({ zodSchema, jsonSchema }) {
      const { def } = zodSchema._zod;
      if (def.type !== 'pipe') return;
      if (def.in instanceof z.ZodArray && def.out instanceof z.ZodArray) {
        jsonSchema.items = toJsonSchema(def.out.element);
      } else if (def.in instanceof z.ZodTransform) {
        for (const keyword of Object.keys(jsonSchema)) delete jsonSchema[keyword];
        jsonSchema.anyOf = [{ type: 'string' }, toJsonSchema(def.out)];
      }
    },
  });
  return converted;
}
