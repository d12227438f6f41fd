import { existsSync } from 'node:fs';
import { access, constants, stat, statfs } from 'node:fs/promises';
import { dirname } from 'node:path';
import type { Config } from '@/server/config';
import { type Finding, fault, ok, warning } from './finding';

const GIB = 2 ** 30;

export async function checkDataFolder({ dataDir }: Config): Promise<Finding> {
  let folder = dataDir;
  while (!existsSync(folder)) folder = dirname(folder);
  const isWritable = await access(folder, constants.W_OK | constants.X_OK).then(
    async () => (await stat(folder)).isDirectory(),
    () => false,
  );
  if (!isWritable)
    return fault(`${folder} is not a folder that you can write to. Change that, or set DEPUTREE_DATA_DIR.`);
  const { bavail, bsize } = await statfs(folder);
  const free = (bavail * bsize) / GIB;
  const text = `${dataDir}${folder === dataDir ? '' : ' (made at the first start)'}, ${free.toFixed(1)} GiB free.`;
  return free < 1 ? warning(`${text} Make room, or move it and set DEPUTREE_DATA_DIR.`) : ok(text);
}
