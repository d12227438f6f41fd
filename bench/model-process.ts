// The scripted model, in a process of its own. It answers any message with the number of calls since the last.
import { serveScript } from '@/server/models/scripted/server';
import { workloadScript } from './workload';

let calls = 0;
const { url } = await serveScript((request) => {
  calls++;
  return workloadScript(request);
});
process.send?.(url);
process.on('message', () => {
  process.send?.(calls);
  calls = 0;
});
process.on('disconnect', () => process.exit());
