import type { Commit, ObjectStore, Oid } from '@/server/git/repository/objects';
import { CommitWalk, dateOf, type WalkedCommit } from './commit-walk';

const LEFT = 1n;
const RIGHT = 2n;
const BOTH = LEFT | RIGHT;

const sidesOf = ({ marks }: WalkedCommit) => marks & BOTH;

/** A commit counts as its own ancestor. */
export async function isAncestor(objects: ObjectStore, ancestor: Oid, descendant: Oid): Promise<boolean> {
  const walk = new CommitWalk(objects);
  const sought = await walk.mark(ancestor, LEFT);
  await walk.mark(descendant, RIGHT);
  await walk.advanceWhile((marks) => marks === RIGHT && sought.marks !== BOTH);
  return sought.marks === BOTH;
}

/** The best common ancestors, newest first. A list of commits stands for a merge of them. */
export async function mergeBases(
  objects: ObjectStore,
  left: Oid | readonly Oid[],
  right: Oid,
): Promise<Oid[]> {
  const walk = await walkToCommonGround(objects, [left].flat(), right);
  const common = walk.commits.filter((walked) => sidesOf(walked) === BOTH);
  const superseded = new Set(common.flatMap(({ parents }) => parents));
  const candidates = common.filter((walked) => !superseded.has(walked)).sort((a, b) => dateOf(b) - dateOf(a));

  const bases = new Set(candidates.map(({ oid }) => oid));
  for (const base of bases) {
    for (const other of bases) {
      if (other !== base && (await isAncestor(objects, other, base))) bases.delete(other);
    }
  }
  return [...bases];
}

/** How many commits `head` has that `base` lacks, and the reverse. */
export async function aheadBehind(
  objects: ObjectStore,
  base: Oid,
  head: Oid,
): Promise<{ ahead: number; behind: number }> {
  const commits = await unsharedCommits(objects, base, head, [LEFT, RIGHT]);
  const ahead = commits.filter((walked) => sidesOf(walked) === RIGHT).length;
  return { ahead, behind: commits.length - ahead };
}

/** The commits that `head` has and `base` lacks, each before its parents. */
export async function commitsBetween(
  objects: ObjectStore,
  base: Oid,
  head: Oid,
): Promise<(Commit & { oid: Oid })[]> {
  const commits = await unsharedCommits(objects, base, head, [RIGHT]);
  const childrenLeft = new Map(commits.map((walked) => [walked, 0]));
  const adjust = (walked: WalkedCommit, by: number) => {
    const count = childrenLeft.get(walked);
    if (count !== undefined) childrenLeft.set(walked, count + by);
    return childrenLeft.get(walked);
  };
  for (const parent of commits.flatMap(({ parents }) => parents)) adjust(parent, 1);

  const ordered = commits.filter(({ oid }) => oid === head);
  for (const { parents } of ordered) ordered.push(...parents.filter((parent) => adjust(parent, -1) === 0));
  return ordered.map(({ oid, commit }) => ({ oid, ...commit }));
}

async function walkToCommonGround(objects: ObjectStore, left: Oid[], right: Oid): Promise<CommitWalk> {
  const walk = new CommitWalk(objects);
  for (const oid of left) await walk.mark(oid, LEFT);
  await walk.mark(right, RIGHT);
  await walk.advanceWhile((marks) => marks !== BOTH);
  return walk;
}

/**
 * A commit that one side alone has reached may yet lie behind the common frontier, whatever its date says.
 * It is cleared once it reaches the whole frontier itself, since history has no cycles. Clearing the lowest
 * such commits clears those above them.
 */
async function unsharedCommits(
  objects: ObjectStore,
  left: Oid,
  right: Oid,
  sides: readonly bigint[],
): Promise<WalkedCommit[]> {
  const walk = await walkToCommonGround(objects, [left], right);
  const isUnshared = (walked: WalkedCommit) => sides.includes(sidesOf(walked));
  const probes = new Map<WalkedCommit, bigint>();
  let unshared = walk.commits.filter(isUnshared);
  for (;;) {
    const lowest = unshared.filter((walked) => !probes.has(walked) && !walked.parents.some(isUnshared));
    if (lowest.length === 0) return unshared;
    for (const walked of lowest) {
      const probe = 4n << BigInt(probes.size);
      probes.set(walked, probe);
      await walk.mark(walked.oid, probe);
      await walk.advanceWhile((marks) => isUnshared(walked) && (marks & probe) === 0n);
    }
    unshared = unshared.filter(isUnshared);
  }
}
