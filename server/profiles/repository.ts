/** The files of one commit of a project. */
export interface RepositoryFiles {
  /** The full paths of the regular files in a folder and its subfolders. */
  list(folder: string): Promise<string[]>;
  read(path: string): Promise<Uint8Array>;
}
