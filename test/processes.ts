import { spawnSync } from 'node:child_process';
import { randomInt } from 'node:crypto';

/** A command that runs for minutes, and that no other test runs. */
export const lastingCommand = () => `sleep 600.${randomInt(1e9)}`;

export const isCommandRunning = (command) =>
  spawnSync('ps', ['-A', '-o', 'args='], { encoding: 'utf8' }).stdout.split('\n').includes(command);
