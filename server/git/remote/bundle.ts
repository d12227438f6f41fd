import { Readable } from 'node:stream';
import type { Oid } from '../repository/objects';
import { branchRef } from '../repository/ref-names';
import type { Repository } from '../repository/repository';
import { writePack } from './pack-writer';
import { objectsMissing } from './reachable';

/** A bundle of a commit's whole history, which `git clone` checks out on `branch`. It is made as it is read. */
export async function createBundle({ objects }: Repository, branch: string, commit: Oid): Promise<Readable> {
  const header = `# v2 git bundle\n${commit} HEAD\n${commit} ${branchRef(branch)}\n\n`;
  const oids = await objectsMissing(objects, [commit], []);
  async function* parts() {
    yield Buffer.from(header);
    yield* writePack(objects, oids);
  }
  return Readable.from(parts(), { objectMode: false });
}
