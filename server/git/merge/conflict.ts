/** What the two sides are called in conflict markers, and in the names of files that are set aside. */
export interface Labels {
  ours: string;
  theirs: string;
}

export type SideName = keyof Labels;

export const OTHER_SIDE = { ours: 'theirs', theirs: 'ours' } as const;

export type ConflictKind =
  /** Both edited the same lines. The file holds markers. */
  | 'content'
  /** Both added a file, with different lines. The file holds markers. */
  | 'add_add'
  /** Both changed something that has no lines to merge. Theirs is set aside. */
  | 'binary'
  | 'too_large'
  | 'link'
  | 'submodule'
  /** Both added a file, and only one made it executable. */
  | 'mode'
  /** A file on one side is a link or a submodule on the other. One is set aside. */
  | 'type'
  /** A file stands where the other side has a folder. The file is set aside. */
  | 'file_folder'
  /** The version that was not deleted stays. */
  | 'modify_delete'
  | 'rename_delete'
  /** One file went to two names, and is now at both. */
  | 'rename_rename'
  /** Both changed a file, and it is not clear which new file it became. */
  | 'unclear_rename'
  /** A file was added to a folder that the other side renamed. It follows the folder where it can. */
  | 'folder_rename';

export interface Conflict {
  path: string;
  kind: ConflictKind;
  /** Where the version that had no room at `path` was put. */
  setAside?: string;
}
