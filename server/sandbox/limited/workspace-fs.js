import { posix } from 'node:path';
import { unsafeBytesFromLatin1 } from 'just-bash';

/** @typedef {import('just-bash').IFileSystem} FileSystem */
/** @typedef {Parameters<FileSystem['readFile']>[1]} EncodingOptions */

/** @param {EncodingOptions} options */
const encodingOf = (options) => (typeof options === 'string' ? options : options?.encoding) ?? 'utf8';

/** @param {string | Uint8Array} content @param {EncodingOptions} options */
const bytesOf = (content, options) =>
  typeof content === 'string' ? Buffer.from(content, encodingOf(options)) : content;

/**
 * The workspace as just-bash wants it, built from the server's contained calls. Recursion happens here, so
 * a large tree never holds up the server.
 * @param {import('comlink').Remote<import('./file-calls').FileCalls>} calls
 * @param {string} mountPoint
 * @returns {FileSystem}
 */
export function workspaceFs(calls, mountPoint) {
  /** @param {string} path */
  const full = (path) => posix.join(mountPoint, path);

  /** @type {FileSystem} */
  const fs = {
    readFileBuffer: (path) => calls.read(full(path)),
    readFileBytes: async (path) => unsafeBytesFromLatin1(await fs.readFile(path, 'latin1')),
    readFile: async (path, options) =>
      Buffer.from(await calls.read(full(path))).toString(encodingOf(options)),
    writeFile: (path, content, options) => calls.write(full(path), bytesOf(content, options)),
    appendFile: (path, content, options) => calls.append(full(path), bytesOf(content, options)),
    exists: (path) => fs.stat(path).then(Boolean, () => false),
    stat: (path) => calls.stat(full(path), false),
    lstat: (path) => calls.stat(full(path), true),
    realpath: (path) => calls.realpath(full(path)),
    readlink: (path) => calls.readlink(full(path)),
    readdir: async (path) => (await calls.list(full(path))).map(({ name }) => name),
    mkdir: (path, options) => calls.mkdir(full(path), options?.recursive ?? false),
    mv: (from, to) => calls.rename(full(from), full(to)),
    symlink: (target, path) => calls.symlink(target, full(path)),
    link: () => Promise.reject(new Error('EPERM: the limited shell makes no hard links')),
    chmod: (path, mode) => calls.chmod(full(path), mode),
    utimes: (path, atime, mtime) => calls.utimes(full(path), atime, mtime),
    resolvePath: (base, path) => posix.resolve(base, path),
    getAllPaths: () => [],

    async createExclusive(path, { mode, directory }) {
      if (await fs.lstat(path).catch(() => false)) throw new Error(`EEXIST: ${full(path)} already exists`);
      await (directory ? fs.mkdir(path) : fs.writeFile(path, ''));
      await fs.chmod(path, mode);
    },

    async rm(path, options) {
      const stats = await fs.lstat(path).catch((error) => {
        if (!options?.force) throw error;
      });
      if (!stats) return;
      if (stats.isDirectory && options?.recursive) {
        for (const name of await fs.readdir(path)) await fs.rm(posix.join(path, name), options);
      }
      await calls.remove(full(path));
    },

    async cp(from, to, options) {
      const stats = await (options?.recursive ? fs.lstat(from) : fs.stat(from));
      if (stats.isSymbolicLink) return fs.symlink(await fs.readlink(from), to);
      if (!stats.isDirectory) {
        await fs.writeFile(to, await fs.readFileBuffer(from));
        return fs.chmod(to, stats.mode);
      }
      if (!options?.recursive) throw new Error(`EISDIR: ${full(from)} is a folder`);
      const names = await fs.readdir(from);
      await fs.mkdir(to, { recursive: true });
      for (const name of names) await fs.cp(posix.join(from, name), posix.join(to, name), options);
    },
  };
  return fs;
}
