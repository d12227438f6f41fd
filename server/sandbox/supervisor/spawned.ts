import { Readable, Writable } from 'node:stream';
import { MIB } from '@/server/protocol/limits';
import type { SandboxProcess } from '../sandbox';

export type OutputName = 'stdout' | 'stderr';

export type ProcessRequest =
  { type: 'write'; data: string } | { type: 'end' } | { type: 'read'; stream: OutputName } | { type: 'kill' };

/** The supervisor sends a chunk only when asked, so more than this waiting means that it was tampered with. */
const UNREAD_BYTES = 16 * MIB;

/** The server's end of a long-lived process, whose streams pass through the supervisor. */
export class Spawned implements SandboxProcess {
  readonly stdin: Writable;
  readonly stdout = this.output('stdout');
  readonly stderr = this.output('stderr');

  constructor(
    readonly exited: Promise<number>,
    private readonly send: (request: ProcessRequest) => void,
  ) {
    this.stdin = new Writable({
      write: (bytes: Buffer, _encoding, done) => {
        send({ type: 'write', data: bytes.toString('base64') });
        done();
      },
      final: (done) => {
        send({ type: 'end' });
        done();
      },
    });
    void exited.then(() => {
      this.stdout.push(null);
      this.stderr.push(null);
    });
  }

  kill(): void {
    this.send({ type: 'kill' });
  }

  receive(name: OutputName, bytes: Buffer): void {
    if (this[name].readableLength > UNREAD_BYTES) this.kill();
    else this[name].push(bytes);
  }

  private output(stream: OutputName): Readable {
    return new Readable({ read: () => this.send({ type: 'read', stream }) });
  }
}
