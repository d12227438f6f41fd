import { readdirSync, readFileSync } from 'node:fs';
import { packagePath } from '@/server/package-root';

export const DIALECTS = ['sqlite', 'postgresql'] as const;
export type Dialect = (typeof DIALECTS)[number];

/** The hand-written models, as one text. */
export function readModels(): string {
  const folder = packagePath('prisma/schema');
  return readdirSync(folder)
    .sort()
    .map((file) => readFileSync(`${folder}/${file}`, 'utf8'))
    .join('\n');
}

export function withDatasource(dialect: Dialect, models: string): string {
  return `datasource db {\n  provider = "${dialect}"\n}\n\n${models}`;
}
