import type { EngineTool, Seat } from '@/server/engine/ports';
import type { OutsideSetting } from '@/server/tools/outside-setting';

export function webTools(_setting: OutsideSetting, _seat: Seat): EngineTool[] {
  return [];
}
