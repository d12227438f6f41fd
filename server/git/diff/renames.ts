import type { ObjectStore, Oid } from '@/server/git/repository/objects';
import type { FileVersion, TreeChange } from '@/server/git/repository/tree-changes';
import { groupBy, mostCommon } from './group-by';
import { folderOf, joinPath, nameOf } from './paths';
import { type Fingerprint, fingerprint, IDENTICAL, SimilarityIndex } from './similarity';
import { typeOf } from './versions';

const EMPTY_BLOB: Oid = 'e69de29bb2d1d6434b8b29ae775ad8c2e48c5391';
const SIMILAR = IDENTICAL / 2;
/** Files of one name pair up ahead of all others when they are this much alike. */
const SIMILAR_NAMESAKE = (IDENTICAL * 3) / 4;
const CANDIDATES_PER_TARGET = 4;
/** Bounds the comparison of every deleted file with every added one. */
const MAX_STEPS = 50_000_000;

export interface Renames {
  /** New paths by old path. */
  moves: Map<string, string>;
  /** Old paths whose fate is a guess: they tie with others, or there were too many files to compare. */
  uncertain: Set<string>;
  /** The new paths that those files may have gone to. */
  possibleTargets: Set<string>;
}

export interface RenameScope {
  /** Only these deleted files are compared by content. Exact renames are found for all. */
  matters(oldPath: string): boolean;
  /** Folders that are gone. Where their files went hints at where the rest did. */
  removedFolders: ReadonlySet<string>;
}

type File = FileVersion & { path: string };

/** Pairs deleted files with added ones in git's three passes: same content, same name, most alike. */
export async function findRenames(
  objects: ObjectStore,
  changes: readonly TreeChange[],
  scope: RenameScope = { matters: () => true, removedFolders: new Set() },
): Promise<Renames> {
  const finder = new RenameFinder(objects, changes, scope);
  finder.pairIdentical();
  await finder.pairNamesakes();
  await finder.pairSimilar();
  return { moves: finder.moves, uncertain: finder.uncertain, possibleTargets: finder.possibleTargets };
}

class RenameFinder implements Renames {
  readonly moves = new Map<string, string>();
  readonly uncertain = new Set<string>();
  readonly possibleTargets = new Set<string>();
  /** The deleted and the added files that are still unpaired, by path. */
  private readonly sources = new Map<string, File>();
  private readonly targets = new Map<string, File>();

  constructor(
    private readonly objects: ObjectStore,
    changes: readonly TreeChange[],
    private readonly scope: RenameScope,
  ) {
    for (const { path, before, after } of changes) {
      if (before && !after && before.oid !== EMPTY_BLOB) this.sources.set(path, { ...before, path });
      if (after && !before && after.oid !== EMPTY_BLOB) this.targets.set(path, { ...after, path });
    }
  }

  pairIdentical(): void {
    const contentOf = (file: File) => typeOf(file) + file.oid;
    const sourcesByContent = groupBy(this.sources.values(), contentOf);
    for (const [content, targets] of groupBy(this.targets.values(), contentOf)) {
      const sources = sourcesByContent.get(content) ?? [];
      const sourcesByName = byName(sources);
      const inOrder = sources.values();
      const toldApartByName = [...byName(targets)].every(
        ([name, group]) => group.length === 1 && sourcesByName.get(name)?.length === 1,
      );
      if (sources.length * targets.length > 1 && !toldApartByName) this.doubt(sources, targets);
      for (const target of targets) {
        const source =
          this.nextUnpaired(sourcesByName.get(nameOf(target.path)) ?? []) ?? this.nextUnpaired(inOrder);
        if (source) this.pair(source, target);
      }
    }
  }

  async pairNamesakes(): Promise<void> {
    const sourcesByName = byName(this.sources.values());
    const targetsByName = byName(this.targets.values());
    const folderGuesses = this.guessFolderMoves();
    for (const source of this.sourcesThatMatter()) {
      const name = nameOf(source.path);
      const namesakes = targetsByName.get(name) ?? [];
      const guess = folderGuesses.get(folderOf(source.path));
      const isUnique = namesakes.length === 1 && sourcesByName.get(name)?.length === 1;
      const path = isUnique ? namesakes[0]?.path : guess === undefined ? undefined : joinPath(guess, name);
      const target = path === undefined ? undefined : this.targets.get(path);
      if (!target || typeOf(target) !== 'file') continue;
      const index = new SimilarityIndex([await this.fingerprintOf(source)]);
      const [score = 0] = index.scores(await this.fingerprintOf(target));
      if (score >= SIMILAR_NAMESAKE) this.pair(source, target);
    }
  }

  async pairSimilar(): Promise<void> {
    const sources = this.sourcesThatMatter();
    const candidates = await this.rankCandidates(sources);
    if (!candidates) return this.doubt(sources, this.targets.values());

    const isOpen = ({ source, target }: Candidate) =>
      this.sources.has(source.path) && this.targets.has(target.path);
    for (const equals of groupBy(candidates, ({ rank }) => String(rank)).values()) {
      const open = equals.filter(isOpen);
      for (const end of ['source', 'target'] as const) {
        for (const rivals of groupBy(open, (candidate) => candidate[end].path).values()) {
          if (rivals.length > 1)
            this.doubt(
              rivals.map(({ source }) => source),
              rivals.map(({ target }) => target),
            );
        }
      }
      for (const candidate of open) if (isOpen(candidate)) this.pair(candidate.source, candidate.target);
    }
  }

  /** Best first, or undefined if there is too much to compare. */
  private async rankCandidates(sources: readonly File[]): Promise<Candidate[] | undefined> {
    const targets = [...this.targets.values()].filter((file) => typeOf(file) === 'file');
    if (sources.length === 0 || targets.length === 0) return [];
    if (sources.length * targets.length > MAX_STEPS) return undefined;
    const fingerprints: Fingerprint[] = [];
    for (const source of sources) fingerprints.push(await this.fingerprintOf(source));
    const index = new SimilarityIndex(fingerprints);

    const bestFirst = (a: Candidate, b: Candidate) => b.rank - a.rank;
    const candidates: Candidate[] = [];
    for (const target of targets) {
      const scores = index.scores(await this.fingerprintOf(target));
      if (index.steps > MAX_STEPS) return undefined;
      const alike: Candidate[] = [];
      sources.forEach((source, at) => {
        const score = scores[at] ?? 0;
        if (score < SIMILAR) return;
        alike.push({ source, target, rank: 2 * score + Number(nameOf(source.path) === nameOf(target.path)) });
      });
      candidates.push(...alike.sort(bestFirst).slice(0, CANDIDATES_PER_TARGET));
    }
    return candidates.sort(bestFirst);
  }

  private guessFolderMoves(): Map<string, string | undefined> {
    const guesses = new Map<string, string | undefined>();
    for (const [folder, moves] of groupBy(this.moves, ([from]) => folderOf(from))) {
      if (!this.scope.removedFolders.has(folder)) continue;
      guesses.set(folder, mostCommon(moves.map(([, to]) => folderOf(to)))[0]);
    }
    return guesses;
  }

  private sourcesThatMatter(): File[] {
    return [...this.sources.values()].filter(
      (file) => typeOf(file) === 'file' && this.scope.matters(file.path),
    );
  }

  private nextUnpaired(sources: Iterable<File>): File | undefined {
    for (const source of sources) if (this.sources.has(source.path)) return source;
    return undefined;
  }

  private async fingerprintOf({ oid }: File): Promise<Fingerprint> {
    return fingerprint(await this.objects.readBlob(oid));
  }

  private pair(source: File, target: File): void {
    this.moves.set(source.path, target.path);
    this.sources.delete(source.path);
    this.targets.delete(target.path);
  }

  private doubt(sources: Iterable<File>, targets: Iterable<File>): void {
    for (const { path } of targets) this.possibleTargets.add(path);
    for (const { path } of sources) this.uncertain.add(path);
  }
}

interface Candidate {
  source: File;
  target: File;
  /** Similarity first, then whether the name is kept. */
  rank: number;
}

function byName(files: Iterable<File>): Map<string, File[]> {
  return groupBy(files, ({ path }) => nameOf(path));
}
