import { createHash } from 'node:crypto';
import { BRANCHES } from '../repository/ref-names';
import { GitConnection, type HttpRemote } from './http';
import { installPack, MAX_PACK_BYTES } from './pack-installer';
import { Band, brokenAnswer, FLUSH, packet, readAdvertisement, readAnswer } from './packets';
import { type OpenSource, type TransferOptions, under } from './source';

// isomorphic-git's own fetch moves refs before it has the pack, and writes neither atomically.

/** Without `thin-pack`, so that every delta has its base in the same pack. */
const CAPABILITIES = ['multi_ack_detailed', 'side-band-64k', 'ofs-delta', 'no-progress'];
const HEAD_SYMREF = `symref=HEAD:${BRANCHES}`;
const PROGRESS_STEP_BYTES = 2 ** 18;

export async function openHttpSource(remote: HttpRemote, options: TransferOptions): Promise<OpenSource> {
  const connection = new GitConnection(remote, 'git-upload-pack', options.signal);
  const { refs, capabilities } = await readAdvertisement(connection);
  return {
    branches: under(BRANCHES, refs),
    headBranch: capabilities.find((word) => word.startsWith(HEAD_SYMREF))?.slice(HEAD_SYMREF.length) ?? null,
    async transfer(gitFolder, wants, haves) {
      const agreed = CAPABILITIES.filter((word) => capabilities.includes(word)).join(' ');
      const request = [
        ...wants.map((oid, at) => packet(at === 0 ? `want ${oid} ${agreed}\n` : `want ${oid}\n`)),
        FLUSH,
        ...haves.map((oid) => packet(`have ${oid}\n`)),
        packet('done\n'),
      ];
      const body = await connection.call(Buffer.from(request.join('')));
      await installPack(gitFolder, packIn(readAnswer(connection, body, MAX_PACK_BYTES), options), options);
    },
  };
}

/** The pack's bytes. Fails at the end unless they match the checksum that closes them. */
async function* packIn(
  packets: AsyncIterable<Buffer>,
  { onProgress }: TransferOptions,
): AsyncGenerator<Buffer> {
  const checksum = createHash('sha1');
  let tail: Buffer = Buffer.alloc(0);
  let loaded = 0;
  let nextReport = 0;
  for await (const payload of packets) {
    if (payload[0] !== Band.data) continue;
    const data = payload.subarray(1);
    const unhashed = Buffer.concat([tail, data]);
    checksum.update(unhashed.subarray(0, -20));
    tail = unhashed.subarray(-20);
    loaded += data.length;
    if (loaded >= nextReport) {
      onProgress?.({ phase: 'Receiving bytes', loaded });
      nextReport = loaded + PROGRESS_STEP_BYTES;
    }
    yield data;
  }
  if (!checksum.digest().equals(tail)) throw brokenAnswer();
}
