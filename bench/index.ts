import { mkdtemp, rm } from 'node:fs/promises';
import { cpus, tmpdir } from 'node:os';
import { join } from 'node:path';
import { benchDelegateCycle } from './delegate-cycle';
import { benchEngine } from './engine';

const BENCHMARKS = { engine: benchEngine, git: benchDelegateCycle };

const asked = process.argv.slice(2);
if (asked.some((name) => !(name in BENCHMARKS)))
  throw new Error(`Usage: npm run bench -- [${Object.keys(BENCHMARKS).join(' | ')}]`);
console.log(`${cpus().length} × ${cpus()[0]?.model}, Node ${process.version}`);

for (const [name, bench] of Object.entries(BENCHMARKS)) {
  if (asked.length > 0 && !asked.includes(name)) continue;
  const folder = await mkdtemp(join(tmpdir(), 'deputree-bench-'));
  await bench(folder).finally(() => rm(folder, { recursive: true, force: true }));
}
