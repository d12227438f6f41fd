// The supervisor's start under Seatbelt, where nothing ends a sandbox's processes but this.
import { supervise } from '../supervisor/supervisor.js';

const [scratchFolder = '', outputLimit] = process.argv.slice(2);

/** @param {number} group */
function kill(group) {
  try {
    process.kill(-group, 'SIGKILL');
  } catch {
    // All of it has exited.
  }
}

for (const group of await supervise({ scratchFolder, outputLimit: Number(outputLimit), kill })) kill(group);
process.exit();
