import fs from 'node:fs';
import { syncBuiltinESMExports } from 'node:module';
import { Repository } from '../repository/repository';
import { WorktreePool } from '../worktree/pool';
import { runCycle } from './cycle';

// A program that runs one cycle, and kills itself just before its nth rename, unlink or file write.
const [repositoryFolder, poolFolder, target, nth] = process.argv.slice(2);
let left = Number(nth);

for (const [owner, name] of [
  [fs.promises, 'rename'],
  [fs, 'unlinkSync'],
  [fs, 'writeFileSync'],
]) {
  const original = owner[name];
  owner[name] = (...args) => {
    if (--left === 0) process.kill(process.pid, 'SIGKILL');
    return original(...args);
  };
}
syncBuiltinESMExports();

Repository.open(repositoryFolder).then(async (repository) => {
  await runCycle(repository, await WorktreePool.open(repository, poolFolder), `run${nth}`, target);
});
