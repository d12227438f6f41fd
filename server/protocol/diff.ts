/** A file, an executable file, a symbolic link or a submodule. */
export type FileMode = '100644' | '100755' | '120000' | '160000';

export interface FileChange {
  /** Where the file is now or, if it was deleted, where it was. */
  path: string;
  /** Set for a rename. */
  oldPath?: string;
  status: 'added' | 'modified' | 'deleted' | 'renamed';
  oldMode?: FileMode;
  newMode?: FileMode;
  /** Lines. Both counts are 0 where no lines were compared. */
  additions: number;
  deletions: number;
  content: 'text' | 'binary' | 'too_large' | 'submodule';
}

export type DiffLine = {
  /** Without its line feed. A carriage return stays, so that a change of line endings can be shown. */
  text: string;
  /** Set on a last line that has no line feed. */
  noNewline?: true;
} & (
  | { kind: 'context'; oldNumber: number; newNumber: number }
  | { kind: 'deleted'; oldNumber: number }
  | { kind: 'added'; newNumber: number }
);

/** The numbers are those of a unified diff's `@@ -oldStart,oldLines +newStart,newLines @@`. */
export interface DiffHunk {
  oldStart: number;
  oldLines: number;
  newStart: number;
  newLines: number;
  lines: DiffLine[];
}

export interface FileDiff extends FileChange {
  /** Empty for a file that is binary or too large. */
  hunks: DiffHunk[];
}
