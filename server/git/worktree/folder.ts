import fs, { constants, type Stats } from 'node:fs';
import { hasCode } from '../repository/files';
import { decodeName, encodeName, hasRawBytes } from '../repository/names';
import { pace } from '../repository/pace';

/** Linux lets a path start at an open folder. Elsewhere, folders are checked when opened and no later. */
const PINS_FOLDERS = process.platform === 'linux';
/** Opens a folder whatever its permissions. Node has no name for this flag. */
const O_PATH = PINS_FOLDERS ? 0o10000000 : constants.O_RDONLY;
const FOLDER_FLAGS = O_PATH | constants.O_DIRECTORY | constants.O_NOFOLLOW;
const NO_FOLDER = ['ENOENT', 'ENOTDIR', 'ELOOP'];
const FOLDER_MODE = 0o755;

type Path = string | Buffer;

/**
 * An open folder of a worktree. Every operation takes a single name and follows no link, so a running
 * command that swaps a folder for a link cannot lead us out of the tree.
 */
export class Folder {
  private constructor(
    private readonly base: string,
    private readonly plainPath: string,
  ) {}

  /** Runs `work` in the folder at a trusted path. */
  static async open<T>(path: string, work: (folder: Folder) => Promise<T>): Promise<T> {
    return Folder.use(fs.openSync(path, FOLDER_FLAGS), path, work);
  }

  private static async use<T>(fd: number, path: string, work: (folder: Folder) => Promise<T>): Promise<T> {
    try {
      return await work(new Folder(PINS_FOLDERS ? `/proc/self/fd/${fd}/` : `${path}/`, path));
    } finally {
      fs.closeSync(fd);
    }
  }

  /** Runs `work` in a subfolder, if a real one is there. */
  async enter(name: string, work: (folder: Folder) => Promise<void>): Promise<void> {
    const fd = unless(NO_FOLDER, () => fs.openSync(this.path(name), FOLDER_FLAGS));
    if (fd !== undefined) await Folder.use(fd, `${this.plainPath}/${name}`, work);
  }

  /** Like `enter`, but makes the subfolder, in place of any file or link of that name. */
  async make(name: string, work: (folder: Folder) => Promise<void>): Promise<void> {
    if (!this.stat(name)?.isDirectory()) {
      await this.remove(name);
      fs.mkdirSync(this.path(name));
    }
    await Folder.use(fs.openSync(this.path(name), FOLDER_FLAGS), `${this.plainPath}/${name}`, work);
  }

  names(): string[] {
    const names = fs.readdirSync(this.base);
    if (!names.some((name) => name.includes('\ufffd'))) return names;
    return fs.readdirSync(this.base, 'buffer').map(decodeName);
  }

  stat(name: string): Stats | undefined {
    return fs.lstatSync(this.path(name), { throwIfNoEntry: false });
  }

  /**
   * Twice as fast as `stat`, but a swapped folder can send it elsewhere. So it serves only to recognise a
   * known file by its inode and change time, which no other file has.
   */
  peek(name: string): Stats | undefined {
    const options = { throwIfNoEntry: false };
    return unless([...NO_FOLDER, 'ENAMETOOLONG', 'EACCES'], () =>
      fs.lstatSync(`${this.plainPath}/${name}`, options),
    );
  }

  /** Runs `work` on a regular file, if one is there. Opening never waits, as it would on a FIFO. */
  async read<T>(name: string, work: (fd: number, stats: Stats) => T | Promise<T>): Promise<T | undefined> {
    const flags = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK;
    const fd = unless(['ENOENT', 'ELOOP', 'ENXIO'], () => fs.openSync(this.path(name), flags));
    if (fd === undefined) return undefined;
    try {
      const stats = fs.fstatSync(fd);
      return stats.isFile() ? await work(fd, stats) : undefined;
    } finally {
      fs.closeSync(fd);
    }
  }

  readLink(name: string): Buffer | undefined {
    return unless(['ENOENT', 'EINVAL'], () => fs.readlinkSync(this.path(name), 'buffer'));
  }

  /** Always makes a new file, so nothing is written through a link, hard or symbolic. */
  async writeFile(name: string, content: string | Buffer, mode: number): Promise<void> {
    await this.remove(name);
    if (content.length > 2 ** 20) await fs.promises.writeFile(this.path(name), content, { flag: 'wx', mode });
    else fs.writeFileSync(this.path(name), content, { flag: 'wx', mode });
  }

  async writeLink(name: string, target: Buffer): Promise<void> {
    await this.remove(name);
    fs.symlinkSync(target, this.path(name));
  }

  /** Removes whatever has this name, with all that it holds. */
  async remove(name: string): Promise<void> {
    const stats = this.stat(name);
    if (!stats) return;
    if (!stats.isDirectory()) return unless(['ENOENT'], () => fs.unlinkSync(this.path(name)));
    await this.enter(name, async (folder) => {
      folder.restorePermissions();
      for (const child of folder.names()) {
        await pace();
        await folder.remove(child);
      }
    });
    fs.rmdirSync(this.path(name));
  }

  removeIfEmptyFolder(name: string): void {
    unless([...NO_FOLDER, 'ENOTEMPTY', 'EEXIST'], () => fs.rmdirSync(this.path(name)));
  }

  /** Some tools leave folders that even their owner may not change, such as Go's module cache. */
  restorePermissions(): void {
    if ((fs.statSync(this.base).mode & 0o7777) !== FOLDER_MODE) fs.chmodSync(this.base, FOLDER_MODE);
  }

  private path(name: string): Path {
    const path = this.base + name;
    return hasRawBytes(path) ? encodeName(path) : path;
  }
}

function unless<T>(codes: string[], call: () => T): T | undefined {
  try {
    return call();
  } catch (error) {
    if (hasCode(error, ...codes)) return undefined;
    throw error;
  }
}
