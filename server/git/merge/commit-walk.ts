import type { Commit, ObjectStore, Oid } from '@/server/git/repository/objects';

export interface WalkedCommit {
  readonly oid: Oid;
  readonly commit: Commit;
  /** One bit for each starting point that is known to reach this commit. */
  marks: bigint;
  /** Empty until the walk has gone past this commit. */
  parents: WalkedCommit[];
}

/** Spreads marks from commits to their ancestors. Dates steer the order and never decide an answer. */
export class CommitWalk {
  private readonly seen = new Map<Oid, WalkedCommit>();
  /** The commits whose parents are still unread, in the order found. */
  private readonly frontier = new Set<WalkedCommit>();
  private turn = 0;

  constructor(private readonly objects: ObjectStore) {}

  get commits(): WalkedCommit[] {
    return [...this.seen.values()];
  }

  async mark(oid: Oid, marks: bigint): Promise<WalkedCommit> {
    const start = this.seen.get(oid) ?? (await this.read(oid));
    const pending = [start];
    for (let next = pending.pop(); next; next = pending.pop()) {
      if ((next.marks & marks) === marks) continue;
      next.marks |= marks;
      pending.push(...next.parents);
    }
    return start;
  }

  /** Reads further back for as long as any commit on the frontier leaves a question open. */
  async advanceWhile(isOpen: (marks: bigint) => boolean): Promise<void> {
    for (let next = this.pick(isOpen); next; next = this.pick(isOpen)) {
      this.frontier.delete(next);
      for (const parent of next.commit.parents) next.parents.push(await this.mark(parent, next.marks));
    }
  }

  /** Newest first suits honest clocks. Every other turn goes to the longest waiting, so no date starves one. */
  private pick(isOpen: (marks: bigint) => boolean): WalkedCommit | undefined {
    const waiting = [...this.frontier];
    if (!waiting.some(({ marks }) => isOpen(marks))) return undefined;
    if (this.turn++ % 2 === 0) return waiting[0];
    return waiting.reduce((newest, other) => (dateOf(other) > dateOf(newest) ? other : newest));
  }

  private async read(oid: Oid): Promise<WalkedCommit> {
    const walked = { oid, commit: await this.objects.readCommit(oid), marks: 0n, parents: [] };
    this.seen.set(oid, walked);
    this.frontier.add(walked);
    return walked;
  }
}

export function dateOf({ commit }: WalkedCommit): number {
  return commit.committer.timestamp;
}
