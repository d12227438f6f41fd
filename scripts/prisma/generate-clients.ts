import { execFileSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { packagePath } from '@/server/package-root';
import { DIALECTS, readModels, withDatasource } from './schema';

const folder = packagePath('server/db/generated');
mkdirSync(folder, { recursive: true });

for (const dialect of DIALECTS) {
  const generator = `generator client {\n  provider = "prisma-client"\n  output = "${dialect}"\n  importFileExtension = ""\n}\n`;
  const schema = `${folder}/${dialect}.prisma`;
  writeFileSync(schema, generator + withDatasource(dialect, readModels()));
  execFileSync(
    process.execPath,
    [packagePath('node_modules/prisma/build/index.js'), 'generate', '--no-hints', '--schema', schema],
    {
      stdio: ['ignore', 'ignore', 'inherit'],
      // Generating never runs the native schema engine, but would download it unless a file is named.
      env: { ...process.env, PRISMA_SCHEMA_ENGINE_BINARY: process.execPath, CHECKPOINT_DISABLE: '1' },
    },
  );
}
