import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { PrismaBetterSqlite3 } from '@prisma/adapter-better-sqlite3';
import { PrismaPg } from '@prisma/adapter-pg';
import {
  bindMigrationAwareSqlAdapterFactory,
  type SqlMigrationAwareDriverAdapterFactory,
} from '@prisma/driver-adapter-utils';
import { SchemaEngine } from '@prisma/schema-engine-wasm';
import { packagePath } from '@/server/package-root';
import { startPostgres } from '../postgres';
import { DIALECTS, type Dialect, readModels, withDatasource } from './schema';

const name = process.argv[2];
if (!name || !/^[a-z0-9-]+$/.test(name))
  throw new Error('Usage: npm run db:migration -- <name-in-kebab-case>');

// Migrations are diffs between schemas: diffing from the SQL would need a shadow database.
const migratedModels = packagePath('prisma/migrations/migrated-schema.txt');
const before = existsSync(migratedModels) ? readFileSync(migratedModels, 'utf8') : undefined;
const after = readModels();

async function diff(dialect: Dialect, adapter: SqlMigrationAwareDriverAdapterFactory): Promise<string> {
  const side = (models: string) => ({
    tag: 'schemaDatamodel' as const,
    files: [{ path: 'schema.prisma', content: withDatasource(dialect, models) }],
  });
  const engine = await SchemaEngine.new(
    { datamodels: [['schema.prisma', withDatasource(dialect, after)]] },
    () => {},
    bindMigrationAwareSqlAdapterFactory(adapter),
  );
  const { stdout } = await engine.diff({
    from: before ? side(before) : { tag: 'empty' },
    to: side(after),
    script: true,
    exitCode: true,
    filters: { externalTables: [], externalEnums: [] },
  });
  return stdout ?? '';
}

const postgres = await startPostgres();
try {
  const adapters = {
    sqlite: new PrismaBetterSqlite3({ url: ':memory:' }),
    postgresql: new PrismaPg({ connectionString: postgres.url }),
  };
  for (const dialect of DIALECTS) {
    const sql = await diff(dialect, adapters[dialect]);
    const folder = packagePath('prisma/migrations', dialect);
    mkdirSync(folder, { recursive: true });
    const number = String(readdirSync(folder).length + 1).padStart(4, '0');
    writeFileSync(`${folder}/${number}-${name}.sql`, sql);
  }
  writeFileSync(migratedModels, after);
} finally {
  await postgres.stop();
}
// The schema engine has no way to close its connections.
process.exit();
