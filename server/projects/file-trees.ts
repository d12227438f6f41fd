import { closeSync, createReadStream, existsSync } from 'node:fs';
import { Readable } from 'node:stream';
import type { Oid } from '@/server/git/repository/objects';
import type { Repository } from '@/server/git/repository/repository';
import type { Confinement } from '@/server/protocol/confinement';
import { found, Refusal } from '@/server/protocol/refusal';
import { FileRefusal } from '@/server/sandbox/files/file-refusal';
import { WorkspaceFiles } from '@/server/sandbox/files/workspace-files';

export interface FolderEntry {
  name: string;
  kind: 'folder' | 'file' | 'link' | 'submodule';
}

/** Files for a person to browse. */
export interface FileTree {
  /** Null for live files. */
  commit: Oid | null;
  list(path: string): Promise<FolderEntry[]>;
  open(path: string): Promise<{ size: number; content: Readable }>;
}

const KINDS = {
  '040000': 'folder',
  '100644': 'file',
  '100755': 'file',
  '120000': 'link',
  '160000': 'submodule',
} as const;

const named = (what: 'file' | 'folder', path: string) => `The ${what} ${JSON.stringify(path.slice(0, 300))}`;

/** A link's content is its target. */
export function committedFiles(repository: Repository, commit: Oid): FileTree {
  return {
    commit,
    async list(path) {
      const entries = found(await repository.listFolder(commit, path), named('folder', path));
      return entries.map(({ name, mode }) => ({ name, kind: KINDS[mode] }));
    },
    async open(path) {
      const bytes = found(await repository.readFile(commit, path), named('file', path));
      return { size: bytes.length, content: Readable.from(bytes) };
    },
  };
}

/** Agents control these folders, so they are read as the agents' own tools read them, and no other way. */
export function liveFiles(place: Omit<Confinement, 'writable'>): FileTree {
  const files = new WorkspaceFiles({ ...place, writable: false });
  return {
    commit: null,
    async list(path) {
      // The folder of a session with no project is made when a tool first needs it.
      if (path === '' && !existsSync(place.root)) return [];
      return forPeople(named('folder', path), () => files.list(path || '.')).map((entry) => ({
        name: entry.name,
        kind: entry.isDirectory() ? 'folder' : entry.isSymbolicLink() ? 'link' : 'file',
      }));
    },
    async open(path) {
      const { fd, size } = forPeople(named('file', path), () => files.open(path));
      // It ends at the size that was measured, since a command may go on writing for ever.
      if (size > 0) return { size, content: createReadStream('', { fd, end: size - 1 }) };
      closeSync(fd);
      return { size, content: Readable.from([]) };
    },
  };
}

/** The sandbox words these for a model, with tools to try next. */
function forPeople<Result>(what: string, read: () => Result): Result {
  try {
    return read();
  } catch (error) {
    if (!(error instanceof FileRefusal && ['ENOENT', 'ENOTDIR', 'EISDIR'].includes(error.errno))) throw error;
    throw new Refusal('not_found', `${what} was not found.`);
  }
}
