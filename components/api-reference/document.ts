// The parts of the server's OpenAPI document that the page shows.
import type { z } from 'zod';

export type JsonSchema = z.core.JSONSchema.BaseSchema;

export interface Operation {
  operationId: string;
  summary: string;
  description: string;
  tags: string[];
  servers?: { url: string }[];
  parameters: { name: string; in: 'path' | 'query'; schema: JsonSchema }[];
  requestBody?: { content: Record<string, { schema: JsonSchema }> };
}

export interface OpenApiDocument {
  tags: { name: string }[];
  paths: Record<string, Record<string, Operation>>;
}

export const DOCUMENT_URL = '/v1/openapi.json';

export async function fetchDocument(): Promise<OpenApiDocument> {
  const response = await fetch(DOCUMENT_URL);
  if (!response.ok) throw new Error(`The server answered ${response.status}.`);
  return response.json();
}
