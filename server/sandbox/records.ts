import type { Readable } from 'node:stream';
import { MIB } from '@/server/protocol/limits';

/** Splits what an untrusted process prints into batches of records, holding a bounded amount of it. */
export async function* readRecords(stream: Readable, separator: string): AsyncGenerator<string[]> {
  let unfinished = '';
  for await (const chunk of stream.setEncoding('utf8')) {
    const records = `${unfinished}${chunk}`.split(separator);
    unfinished = (records.pop() ?? '').slice(0, MIB);
    yield records;
  }
}
